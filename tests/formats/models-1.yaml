format: 1
default: audit
profiles:
  audit:
    extends: cpu
    reranker: {path: models/reranker}
    nli: [{name: example/nli, revision: main, scripts: [Latin], head: null}]
    bertscore: [{name: example/encoder, revision: main, layer: 9, baselines: {Latin: en/roberta-base}}]
    indexes: [index-1]
    judge: cascade
    year: 2026
    thresholds: {supported: 0.9, refuted: 0.8, cascade: 0.95}
    calibration: calibration-1.json
    llm:
      url: http://127.0.0.1:8000
      model: judge
      allow_remote: false
      concurrency: 4
      timeout_seconds: 60
      retries: 1
      backoff_seconds: 2
      seed: 7
      serve:
        model: {name: example/judge, revision: main}
        max_model_len: 4096
        gpu_memory_utilization: 0.5
        batch_invariant: true
        arguments: [--enforce-eager]
    sandbox: {backend: landlock, accept_limits_only: false, timeout_seconds: 5, memory_mb: 512}
    code: {inputs: 3, solutions: 3}
    math: {programs: 3}
    sampling: {count: 2, temperature: 0.8, most_read: 5}
    suspect_below: {chrf: 0.3}
