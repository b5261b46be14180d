# The profiles that ship with localfact. docs/models.md describes every key.
format: 1
default: cpu

profiles:
  cpu:
    embedder: &minilm {name: sentence-transformers/all-MiniLM-L6-v2, revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
    reranker: {name: cross-encoder/ms-marco-MiniLM-L6-v2, revision: 233902d25c440f23af6f7d6e94d2946bac0bee0a, languages: [en], int8: true}
    nli:
      - &deberta
        name: MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli
        revision: b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7
        scripts: [Latin]
        languages: [en]
        head: deberta-v3-large-mnli-fever-anli-ling-wanli
        int8: true
    thresholds: {supported: 0.7, refuted: 0.7, cascade: 0.9}
    bertscore:
      - &roberta
        name: FacebookAI/roberta-base
        revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
        languages: [en]
        layer: 10
        baselines: {Latin: en/roberta-base}
    suspect_below: {consistency: 0.5, self_evaluation: 0.5, self_similarity: 0.7, bertscore_f1: 0.83, chrf: 0.2}

  cpu-fast:
    extends: cpu
    nli:
      - name: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
        revision: 6f5cf0a2b59cabb106aca4c287eed12e357e90eb
        scripts: [Latin]
        languages: [en]
        head: deberta-v3-base-mnli-fever-anli
        int8: true

  multilingual:
    extends: cpu
    embedder: &multilingual-minilm {name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42}
    evidence_embedders:
      - &english-minilm {<<: *minilm, languages: [en]}
    nli:
      - *deberta
      # The English model reads these a little too, and makes other mistakes than the multilingual one.
      - &deberta-de-fr-es {<<: *deberta, languages: [de, fr, es, en], head: null, with_next: true}
      - &deberta-ru
        <<: *deberta-de-fr-es
        scripts: [Cyrillic, Latin]
        languages: [ru, en]
        thresholds: {supported: 0.8, refuted: 0.7}
      - &mdeberta
        name: MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7
        revision: b5113eb38ab63efdd7f280f8c144ea8b13f978ce
        thresholds: {supported: 0.9, refuted: 0.7}
    bertscore:
      - &multilingual-bert
        name: google-bert/bert-base-multilingual-cased
        revision: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8
        layer: 9
        baselines: {Latin: en/bert-base-multilingual-cased, Han: zh/bert-base-multilingual-cased}
    suspect_below: {bertscore_f1: 0.65}

  # Their LLMs are chosen on published results. They have not been run, so their revisions are not pinned.
  gpu-24gb:
    extends: cpu
    evidence_embedders: [*english-minilm, *multilingual-minilm]
    nli: [*deberta, *deberta-de-fr-es, *deberta-ru, *mdeberta]
    bertscore: [*roberta, *multilingual-bert]
    llm:
      url: http://127.0.0.1:8000
      concurrency: 32
      serve:
        model: {name: Qwen/Qwen3-8B-AWQ, revision: main}
        max_model_len: 16384
        gpu_memory_utilization: 0.7

  gpu-80gb:
    extends: gpu-24gb
    llm:
      concurrency: 64
      serve:
        model: {name: google/gemma-4-31B-it, revision: main}
        max_model_len: 32768
        gpu_memory_utilization: 0.85
        batch_invariant: false  # on an H100 vLLM gives this model FlashAttention 4, which it turns off for invariance
        arguments: [--quantization, fp8_per_tensor, --language-model-only]
