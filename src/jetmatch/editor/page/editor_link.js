// The line to the program. Tasks run one after another, so each acts on what the last one left.

class Link {
  // `failed` hears why a task failed.
  constructor(failed) {
    Object.assign(this, { failed, token: new URLSearchParams(location.search).get("token") });
    Object.assign(this, { waiting: 0, last: Promise.resolve() });
    // Each window undoes its own edits, also after a reload.
    this.window = sessionStorage.jetmatchWindow ??= String(crypto.getRandomValues(new Uint32Array(2)));
  }

  url(name, question = {}) {
    return `${name}?${new URLSearchParams({ token: this.token, q: JSON.stringify(question) })}`;
  }

  async fetch(url, options) {
    const response = await fetch(url, options).catch(() => {
      throw Object.assign(new Error("jetmatch review is not running, so nothing more can be saved."), { offline: true });
    });
    if (!response.ok) throw Object.assign(new Error(await response.text()), { offline: response.status === 403 });
    return response;
  }

  async ask(name, question) {
    return (await this.fetch(this.url(name, question))).json();
  }

  async picture(name, question) {
    return createImageBitmap(await (await this.fetch(this.url(name, question))).blob());
  }

  post(name, order = {}) {
    const body = JSON.stringify({ window: this.window, ...order });
    return this.fetch(this.url(name), { method: "POST", headers: { "Content-Type": "application/json" }, body });
  }

  queue(task) {
    this.waiting++;
    this.last = this.last.then(task).catch(this.failed).finally(() => this.waiting--);
    return this.last;
  }
}

// Calls `work` again once it is done, if that was asked for meanwhile; never twice at once.
function latestOnly(work) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
