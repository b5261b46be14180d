# For `localfact llm serve` with vLLM's CPU build; docs/development.md has the command.
default: tiny
profiles:
  tiny:
    extends: cpu
    llm:
      model: HuggingFaceTB/SmolLM2-135M-Instruct
      serve:
        model: {name: HuggingFaceTB/SmolLM2-135M-Instruct, revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}
        max_model_len: 4096
        arguments: [--enforce-eager]
  small:
    extends: tiny
    llm:
      model: HuggingFaceTB/SmolLM2-1.7B-Instruct
      timeout_seconds: 1800
      serve:
        model: {name: HuggingFaceTB/SmolLM2-1.7B-Instruct, revision: 31b70e2e869a7173562077fd711b654946d38674}
