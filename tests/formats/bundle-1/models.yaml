format: 1
default: audit
profiles:
  audit:
    extends: cpu
    embedder: {name: example/embedder, revision: 0123456789abcdef0123456789abcdef01234567}
