package deploy_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

func TestChartOnCluster(t *testing.T) {
	t.Parallel()
	harness.Need(t, "helm")
	api := startCluster(t)
	// The Prometheus Operator's own definitions are not here, so these check only the fields that the chart uses.
	for _, name := range []string{"servicemonitors", "prometheusrules"} {
		api.create(t, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", read(t, "testdata/"+name+".crd.yaml"))
		api.await(t, "/apis/monitoring.coreos.com/v1/"+name)
	}
	always := []string{"deployments", "services", "serviceaccounts", "poddisruptionbudgets", "networkpolicies"}
	optional := []string{"horizontalpodautoscalers", "ingresses", "servicemonitors", "prometheusrules", "configmaps"}

	for _, test := range []struct {
		namespace, values string
		resources         []string
	}{
		{"minimal", "--values=minimal.yaml", always},
		{"everything", everything, append(optional, always...)},
	} {
		t.Run(test.namespace, func(t *testing.T) {
			api.create(t, "/api/v1/namespaces", fmt.Sprintf(
				"metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}", test.namespace))
			succeed(t, helm(t, "install scalepad-mcp", test.values, "--namespace="+test.namespace, "--kubeconfig="+api.kubeconfig))
			for _, resource := range test.resources {
				if _, list := api.do(t, http.MethodGet, collection(test.namespace, resource), ""); !strings.Contains(list, `"name":"scalepad-mcp`) {
					t.Errorf("no %s were installed: %s", resource, list)
				}
			}
			checkPodIsAdmitted(t, api, test.namespace)
		})
	}
}

// The profile is enforced on Pods alone: a Deployment that breaks it is accepted. So this does the controller's job.
func checkPodIsAdmitted(t *testing.T, api cluster, namespace string) {
	t.Helper()
	_, deployment := api.do(t, http.MethodGet, collection(namespace, "deployments")+"/scalepad-mcp", "")
	spec := decode[struct {
		Spec struct {
			Template struct{ Spec json.RawMessage }
		}
	}](t, deployment).Spec.Template.Spec
	pod := func(name string, spec []byte) string {
		return fmt.Sprintf(`{"metadata":{"name":%q},"spec":%s}`, name, spec)
	}
	api.create(t, collection(namespace, "pods"), pod("as-rendered", spec))

	weakened := bytes.Replace(spec, []byte(`"allowPrivilegeEscalation":false`), []byte(`"allowPrivilegeEscalation":true`), 1)
	status, answer := api.do(t, http.MethodPost, collection(namespace, "pods"), pod("weakened", weakened))
	if status != http.StatusForbidden || !strings.Contains(answer, "violates PodSecurity") {
		t.Errorf("the namespace does not enforce the restricted profile: %d %s", status, answer)
	}
}

func collection(namespace, resource string) string {
	group, grouped := map[string]string{
		"deployments":              "apps/v1",
		"horizontalpodautoscalers": "autoscaling/v2",
		"poddisruptionbudgets":     "policy/v1",
		"networkpolicies":          "networking.k8s.io/v1",
		"ingresses":                "networking.k8s.io/v1",
		"servicemonitors":          "monitoring.coreos.com/v1",
		"prometheusrules":          "monitoring.coreos.com/v1",
	}[resource]
	if !grouped {
		return "/api/v1/namespaces/" + namespace + "/" + resource
	}
	return "/apis/" + group + "/namespaces/" + namespace + "/" + resource
}

// cluster is a real API server on loopback, with no nodes and no controllers.
type cluster struct {
	url, token, kubeconfig string
	client                 *http.Client
	log                    *harness.Output
}

func startCluster(t *testing.T) cluster {
	t.Helper()
	dir, port := t.TempDir(), freePort(t)
	api := cluster{url: "https://127.0.0.1:" + port, token: rand.Text()}
	etcd, peer := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	background(t, program(t, dir, "etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer))

	key := write(t, filepath.Join(dir, "accounts.key"), signingKey(t))
	api.log = background(t, program(t, dir, "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--token-auth-file="+write(t, filepath.Join(dir, "tokens.csv"), api.token+",admin,admin,system:masters\n"),
		"--authorization-mode=RBAC", "--service-cluster-ip-range=192.0.2.0/24",
		"--service-account-issuer="+api.url, "--service-account-key-file="+key, "--service-account-signing-key-file="+key))

	certificate, roots := filepath.Join(dir, "apiserver.crt"), x509.NewCertPool()
	if !harness.Eventually(func() bool { return strings.Contains(api.log.String(), "Serving securely") }) {
		t.Fatalf("kube-apiserver did not start:\n%s", api.log)
	}
	roots.AppendCertsFromPEM([]byte(read(t, certificate)))
	api.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	api.kubeconfig = write(t, filepath.Join(dir, "kubeconfig"), os.Expand(read(t, "testdata/kubeconfig.yaml"), func(name string) string {
		return map[string]string{"url": api.url, "certificate": certificate, "token": api.token}[name]
	}))
	api.await(t, "/readyz")
	return api
}

func signingKey(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

func (c cluster) do(t *testing.T, method, path, body string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/yaml")
	return send(t, c.client, request)
}

func (c cluster) create(t *testing.T, path, object string) {
	t.Helper()
	if status, answer := c.do(t, http.MethodPost, path, object); status != http.StatusCreated {
		t.Fatalf("POST %s: %d %s", path, status, answer)
	}
}

func (c cluster) await(t *testing.T, path string) {
	t.Helper()
	if !harness.Eventually(func() bool { status, _ := c.do(t, http.MethodGet, path, ""); return status == http.StatusOK }) {
		t.Fatalf("%s never answered:\n%s", path, c.log)
	}
}

func send(t *testing.T, client *http.Client, request *http.Request) (status int, answer string) {
	t.Helper()
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}
