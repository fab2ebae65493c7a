# The image's own config. To use another, mount its folder at /etc/headgate.
listen: 0.0.0.0:8080
admin:
  listen: 0.0.0.0:8081
  token: ${HEADGATE_ADMIN_TOKEN}

channels:
  - name: openai
    provider: openai
    base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
    api_key: ${OPENAI_API_KEY}

clients:
  - name: app
    key: ${HEADGATE_CLIENT_KEY}
