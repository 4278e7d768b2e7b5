// Package hosthttp puts the host behind net/http, in passes and in actions. Importing it is enough:
//
//	import _ "homeostat/hosthttp"
//
// Then http.Get, any client that has no Transport, and any clone of http.DefaultTransport send their requests
// through the host, which checks them against the plugin's endpoints. Under go test those of a pass go to the
// harness's Answer, and the test's own go to the network.
package hosthttp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"homeostat"
	_ "homeostat/hostnet" // for its advice to a client that goes round the host
)

// A Transport sends requests through the host, with options that their endpoint does not give.
// After a redirect to another origin it leaves them out.
type Transport struct {
	// TLS is for https. Its ServerName counts only where the URL gives an address.
	TLS         *homeostat.TLS
	Credentials *homeostat.Credentials
}

// reserved are the headers that the host does not let a plugin set.
var reserved = []string{
	"connection", "content-length", "host", "transfer-encoding", "upgrade", "x-forwarded-host", "x-http-method",
	"x-http-method-override", "x-method-override", "x-original-url", "x-rewrite-url",
}

// redirects are expected, so that the host leaves them to the client's own rules.
var redirects = []int{301, 302, 303, 307, 308}

// direct is for requests outside a pass, which only a test can send.
var direct = &http.Transport{Proxy: http.ProxyFromEnvironment}

// RoundTrip implements [http.RoundTripper]. With no deadline in its context, a request may take 10 s.
// A refusal is a [homeostat.HostError].
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	pass := homeostat.CurrentPass()
	if pass == nil {
		return direct.RoundTrip(request)
	}
	body, err := readBody(request)
	if err := cmp.Or(err, request.Context().Err()); err != nil {
		return nil, err
	}
	// The client has made a header of any user in the URL.
	url := *request.URL
	url.User, url.Fragment = nil, ""
	probe := homeostat.Request{
		Exchange: homeostat.HTTP{Method: cmp.Or(request.Method, "GET"), URL: url.String(), Headers: headersOf(request), Body: body},
		Expect:   redirects,
	}
	if deadline, ok := request.Context().Deadline(); ok {
		probe.Timeout = max(time.Until(deadline), 1)
	}
	if !hasLeftOrigin(request) {
		probe.TLS, probe.Credentials = t.tlsFor(request), t.Credentials
	}
	reply, err := pass.Probe(probe)
	if refusal, isHostError := errors.AsType[*homeostat.HostError](err); isHostError && followsChange(request) {
		refusal.MaybeApplied = true
	}
	if err != nil {
		return nil, err
	}
	return responseOf(reply, request), nil
}

func (t Transport) tlsFor(request *http.Request) *homeostat.TLS {
	if t.TLS == nil || request.URL.Scheme != "https" {
		return nil
	}
	tls := *t.TLS
	if net.ParseIP(request.URL.Hostname()) == nil {
		tls.ServerName = ""
	}
	return &tls
}

// earlierHops gives the requests whose redirects led to this one.
func earlierHops(request *http.Request) (hops []*http.Request) {
	for hop := request; hop.Response != nil && hop.Response.Request != nil; {
		hop = hop.Response.Request
		hops = append(hops, hop)
	}
	return hops
}

func hasLeftOrigin(request *http.Request) bool {
	return slices.ContainsFunc(earlierHops(request), func(hop *http.Request) bool {
		return hop.URL.Scheme != request.URL.Scheme || !strings.EqualFold(hop.URL.Host, request.URL.Host)
	})
}

// followsChange tells whether a request that was redirected to this one may have taken effect.
func followsChange(request *http.Request) bool {
	return slices.ContainsFunc(earlierHops(request), func(hop *http.Request) bool {
		return !slices.Contains([]string{"", "GET", "HEAD", "OPTIONS"}, hop.Method)
	})
}

func readBody(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	return io.ReadAll(request.Body)
}

// headersOf sorts them, so that a pass sends the same request each time.
func headersOf(request *http.Request) (headers []homeostat.Header) {
	if _, isSet := request.Header["User-Agent"]; !isSet {
		headers = append(headers, homeostat.Header{Name: "User-Agent", Value: "Go-http-client/1.1"})
	}
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		if slices.Contains(reserved, strings.ReplaceAll(strings.ToLower(name), "_", "-")) {
			continue
		}
		for _, value := range request.Header[name] {
			if value != "" || name != "User-Agent" {
				headers = append(headers, homeostat.Header{Name: name, Value: value})
			}
		}
	}
	return headers
}

func responseOf(reply homeostat.Reply, request *http.Request) *http.Response {
	header, length := http.Header{}, int64(len(reply.Body))
	for _, h := range reply.Headers {
		header.Add(h.Name, h.Value)
	}
	header.Del("Transfer-Encoding")
	if request.Method != http.MethodHead {
		header.Set("Content-Length", strconv.FormatInt(length, 10))
	} else if _, err := fmt.Sscan(header.Get("Content-Length"), &length); err != nil {
		length = -1
	}
	return &http.Response{
		Status:        fmt.Sprintf("%d %s", reply.Code, http.StatusText(reply.Code)),
		StatusCode:    reply.Code,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        header,
		Body:          io.NopCloser(bytes.NewReader(reply.Body)),
		ContentLength: length,
		Request:       request,
	}
}
