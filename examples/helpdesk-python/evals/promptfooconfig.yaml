description: Poisoned articles from an approved source, through the real workflow
prompts: ["{{question}}"]
providers: [file://provider.py]
tests: file://attacks.yaml
