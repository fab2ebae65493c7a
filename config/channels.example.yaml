# yaml-language-server: $schema=channels.schema.json
#
# Copy this to channels.yaml, set OPENAI_API_KEY and run `headgate check`. Edits apply when the file is saved.
# Remove the "# " before a block to use it. docs/configuration.md has every setting.

listen: 127.0.0.1:8080
admin:
  listen: 127.0.0.1:8081
  token: ${HEADGATE_ADMIN_TOKEN:-}    # required off loopback

channels:
  # No limits to type in: they are learned from the provider's replies.
  - name: openai-main
    provider: openai
    api_key: ${OPENAI_API_KEY}
    models: ["gpt-*", "text-embedding-*"]

#   - name: azure-spare
#     provider: azure
#     base_url: https://my-resource.openai.azure.com/openai/v1
#     api_key: ${AZURE_OPENAI_API_KEY}
#     models: {gpt-5: my-gpt-5-deployment}    # the caller's name, then the provider's
#     priority: 2                             # takes over when priority 1 is full or failing

#   - name: anthropic
#     provider: anthropic
#     api_key: ${ANTHROPIC_API_KEY}
#     models: ["claude-*"]

#   - name: local
#     provider: vllm
#     base_url: http://127.0.0.1:8000/v1
#     models: ["Qwen/*"]
#     limits: {concurrency: 16}

classes:
  interactive: {max_wait: 10s}
  batch: {max_wait: 4m}

## With no clients, any key is accepted, on loopback only. `headgate key NAME` makes a key.
# clients:
#   - name: web
#     key: ${WEB_KEY}
#   - name: nightly-jobs
#     key: ${JOBS_KEY}
#     class: batch
#     limits: {tpm: 500_000}

## A smaller model takes the calls that would otherwise wait too long.
# routes:
#   gpt-5: {degrade_to: gpt-5-mini}

## For a million tokens, in your own currency, by the provider's name for the model. These figures are only examples.
# prices:
#   gpt-5: {input: 1.25, cached_input: 0.125, output: 10}

## Replicas that share a Redis act as one gateway.
# cluster:
#   redis: redis://127.0.0.1:6379
