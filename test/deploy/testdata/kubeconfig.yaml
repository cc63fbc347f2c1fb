apiVersion: v1
kind: Config
current-context: test
contexts:
  - name: test
    context: { cluster: test, user: test }
clusters:
  - name: test
    cluster:
      server: ${url}
      certificate-authority: ${certificate}
users:
  - name: test
    user:
      token: ${token}
