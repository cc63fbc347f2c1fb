package scalepad_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/scalepad"
)

func agreeWithEncodingJSON(t *testing.T, text []byte) {
	var want bytes.Buffer
	valid := json.Compact(&want, text) == nil && utf8.Valid(text)
	got, err := scalepad.CompactJSON(bytes.Clone(text))
	if valid != (err == nil) || (valid && !bytes.Equal(got, want.Bytes())) {
		t.Fatalf("%q: got %q, %v; want %q, valid %v", text, got, err, &want, valid)
	}
}

const sample = `{"a":[0,-1.5,2e3,true,false,null,{},[]],"b\n":"é \u00e9\\\"","a":{"c":10}}`

func TestEveryOneByteChangeIsJudgedAsEncodingJSONDoes(t *testing.T) {
	for i := range len(sample) {
		agreeWithEncodingJSON(t, []byte(sample[:i]))
		agreeWithEncodingJSON(t, []byte(sample[:i]+sample[i+1:]))
		for c := range 256 {
			change := string([]byte{byte(c)})
			agreeWithEncodingJSON(t, []byte(sample[:i]+change+sample[i:]))
			agreeWithEncodingJSON(t, []byte(sample[:i]+change+sample[i+1:]))
		}
	}
}

func FuzzCompactJSON(f *testing.F) {
	for _, seed := range []string{sample, "", " 1 ", "-", "01", "1.", `"\u12`, `{"a" :1}`, "[1,]", strings.Repeat("[", 70) + strings.Repeat("]", 70)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(agreeWithEncodingJSON)
}

// BenchmarkDo includes the loopback upstream's own work.
func BenchmarkDo(b *testing.B) {
	const record = `{"id":"0b9f2c1e-7a44-4c1b-9d55-000000000001","name":"Front desk","client":{"name":"Hale, Ng & Co"},"ram_bytes":17179869184,"contact":null},`
	for _, size := range []int{1_000, 300_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			body := "[" + strings.Repeat(record, size/len(record)) + "{}]"
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, body)
			}))
			defer server.Close()
			client := newClient(b, config.Config{BaseURL: server.URL, QuoterBaseURL: server.URL, Timeout: time.Minute, RateLimit: 10_000_000})
			creds, request := hostedCreds(), read()
			b.ReportAllocs()
			for b.Loop() {
				if _, err := client.Do(b.Context(), creds, request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
