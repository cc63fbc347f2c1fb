// Command proxy is the benchmark's floor: it relays ScalePad's answers with no MCP at all.
package main

import (
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
)

func main() {
	target, err := url.Parse(os.Getenv("SCALEPAD_BASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	proxy.BufferPool = &buffers{}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("MCP_HTTP_PORT"), proxy))
}

type buffer [32 << 10]byte

type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte {
	if spare, ok := b.pool.Get().(*buffer); ok {
		return spare[:]
	}
	return new(buffer)[:]
}

func (b *buffers) Put(spare []byte) { b.pool.Put((*buffer)(spare)) }
