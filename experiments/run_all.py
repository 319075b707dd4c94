"""Every experiment of both papers, and the steps past them."""

import kalocsai_constants
import kalocsai_controls
import kalocsai_deletion
import kalocsai_people
import kalocsai_polygons
import kalocsai_stimuli
import kalocsai_vertices
import okada_classification
import okada_distance
import okada_open_questions
import okada_registration
from study import main

if __name__ == "__main__":
    main(
        okada_classification.run,
        okada_distance.run,
        okada_registration.run,
        okada_open_questions.run,
        kalocsai_stimuli.run,
        kalocsai_deletion.run,
        kalocsai_controls.run,
        kalocsai_people.run,
        kalocsai_constants.run,
        kalocsai_polygons.run,
        kalocsai_vertices.run,
    )
