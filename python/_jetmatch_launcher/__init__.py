"""The `jetmatch` command that pip installs. It is apart because `import jetmatch` takes long."""
