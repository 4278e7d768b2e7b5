package tests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	. "homeostat"
	"homeostat/hosthttp"
)

func saying(words string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, words) }
}

func bodyOf(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// during runs code as the Desire of one pass, and returns the requests that reached Answer.
func (f *fixture) during(code func()) (asked []Request) {
	f.t.Helper()
	answer := f.Answer
	defer func() { f.Answer = answer }()
	f.Answer = func(request Request) (Reply, error) { asked = append(asked, request); return answer(request) }
	f.desire = func(*Pass) ([]Child, error) { code(); return nil, nil }
	f.expectPass("")
	return asked
}

func forEachClient(t *testing.T, test func(*testing.T, *fixture, *http.Client)) {
	attached := &http.Transport{ForceAttemptHTTP2: true, Proxy: http.ProxyFromEnvironment}
	hosthttp.Attach(attached)
	for name, client := range map[string]*http.Client{
		"default":  http.DefaultClient,
		"cloned":   {Transport: http.DefaultTransport.(*http.Transport).Clone()},
		"attached": {Transport: attached},
	} {
		t.Run(name, func(t *testing.T) { test(t, newFixture(t), client) })
	}
}

func TestARequestAndItsReplyArriveWholeWithoutTheirFraming(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture, client *http.Client) {
		f.Answer = func(Request) (Reply, error) {
			headers := []Header{{Name: "content-length", Value: "99"}, {Name: "x-answer", Value: "a"}, {Name: "x-answer", Value: "b"}}
			return Reply{Code: 404, Headers: headers, Body: []byte("\xff\x00")}, nil
		}
		large := strings.Repeat("\xfe", 100_000)
		asked := f.during(func() {
			// A reader of unknown length is sent in chunks.
			request, _ := http.NewRequest("PUT", "https://me:word@web.test/a%2Fb?c=d#e", io.MultiReader(strings.NewReader(large)))
			request.Header = http.Header{"X-Trial": {"1", "2"}, "Connection": {"keep-alive"}}
			response, err := client.Do(request)
			if body, err := bodyOf(response, err); body != "\xff\x00" || err != nil {
				t.Fatalf("got %q, %v", body, err)
			}
			expect(t, []any{response.Status, response.ContentLength, response.Header["X-Answer"]}, `["404 Not Found", 2, ["a", "b"]]`)
			if response, err = client.Head("http://web.test:8080"); err != nil || response.ContentLength != 99 {
				t.Errorf("got %v, %v", response, err)
			}
		})
		sent := asked[0].Exchange.(HTTP)
		expect(t, []any{sent.Method, sent.URL, string(sent.Body) == large}, `["PUT", "https://web.test/a%2Fb?c=d", true]`)
		headers := http.Header{}
		for _, header := range sent.Headers {
			headers.Add(header.Name, header.Value)
		}
		expect(t, headers, `{"Authorization": ["Basic bWU6d29yZA=="], "User-Agent": ["Go-http-client/1.1"], "X-Trial": ["1", "2"]}`)
	})
}

func TestTheHostsErrorIsTheClients(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture, client *http.Client) {
		f.Answer = func(Request) (Reply, error) { return Reply{}, &HostError{Reason: "Timeout", Message: "too slow"} }
		f.during(func() {
			_, err := client.Post("http://web.test", "", strings.NewReader("one"))
			if !os.IsTimeout(err) || !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "too slow") {
				t.Errorf("got %#v", err)
			}
		})
		f.desire = func(*Pass) ([]Child, error) { _, err := client.Get("https://elsewhere.test"); return nil, err }
		expectFailure(t, f.Harness, "Denied", "elsewhere.test")
	})
}

func TestTheClientFollowsRedirectsAndLeavesCredentialsAtTheirOrigin(t *testing.T) {
	f, mux := newFixture(t), http.NewServeMux()
	mux.Handle("/1", http.RedirectHandler("/2", http.StatusFound))
	mux.Handle("/2", http.RedirectHandler("http://other.test/3", http.StatusTemporaryRedirect))
	mux.Handle("/3", http.RedirectHandler("https://web.test/4", http.StatusFound))
	mux.Handle("/4", saying("there"))
	f.Answer = hosthttp.Serve(mux)
	transport := hosthttp.Transport{Credentials: &Credentials{Secret: "token"}, TLS: &TLS{CA: "token", ServerName: "web.test"}}
	var hops []any
	for _, hop := range f.during(func() {
		request, _ := http.NewRequest("GET", "https://web.test/1", nil)
		request.Header.Set("Authorization", "mine")
		body, err := bodyOf((&http.Client{Transport: transport}).Do(request))
		expect(t, []any{body, err}, `["there", null]`)
	}) {
		expect(t, hop.Expect, `[301, 302, 303, 307, 308]`)
		hops = append(hops, []any{Reply{Headers: hop.Exchange.(HTTP).Headers}.Header("authorization"), hop.Credentials, hop.TLS})
	}
	at := `["mine", {"secret": "token"}, {"ca": "token"}]`
	expect(t, hops, `[`+at+`,`+at+`, ["", null, null], ["", null, null]]`)
}

func TestAnErrorAfterARedirectedPostSaysThatItMayHaveTakenEffect(t *testing.T) {
	f := newFixture(t)
	f.Answer = func(request Request) (Reply, error) {
		if strings.HasSuffix(request.Exchange.(HTTP).URL, "/down") {
			return Reply{}, &HostError{Reason: "Unavailable"}
		}
		return hosthttp.Serve(http.RedirectHandler("/down", http.StatusSeeOther))(request)
	}
	var applied []bool
	f.during(func() {
		for _, method := range []string{"POST", "GET"} {
			request, _ := http.NewRequest(method, "http://web.test/", nil)
			_, err := bodyOf(http.DefaultClient.Do(request))
			refusal, _ := errors.AsType[*HostError](err)
			applied = append(applied, refusal.MaybeApplied)
		}
	})
	expect(t, applied, `[true, false]`)
}

func TestAClientsTimeoutGoesToTheHostAndACancelledRequestDoesNot(t *testing.T) {
	f := newFixture(t)
	f.Answer = hosthttp.Serve(saying(""))
	asked := f.during(func() {
		bodyOf((&http.Client{Timeout: time.Hour}).Get("http://web.test"))
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		request, _ := http.NewRequestWithContext(ctx, "GET", "http://web.test", nil)
		if _, err := http.DefaultClient.Do(request); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	expect(t, []any{len(asked), asked[0].Timeout.Round(time.Hour).String()}, `[1, "1h0m0s"]`)
}

func TestPassesThatRunAtOnceEachReachTheirOwnAnswerWhichMayUseTheNetwork(t *testing.T) {
	server := httptest.NewServer(saying("real "))
	defer server.Close()
	var started, ended sync.WaitGroup
	heard := make([]string, 2)
	started.Add(len(heard))
	for at := range heard {
		f := newFixture(t)
		f.Answer = func(Request) (Reply, error) {
			body, err := bodyOf(http.Get(server.URL))
			return Reply{Code: 200, Body: fmt.Append([]byte(body), at)}, err
		}
		f.desire = func(*Pass) ([]Child, error) {
			started.Done()
			started.Wait()
			var own sync.WaitGroup
			own.Go(func() { heard[at], _ = bodyOf(http.Get("http://web.test")) })
			own.Wait()
			return nil, nil
		}
		ended.Go(func() { f.Pass() })
	}
	ended.Wait()
	expect(t, heard, `["real 0", "real 1"]`)
}

func TestAGoroutineThatOutlivesItsPassReachesNothing(t *testing.T) {
	server := httptest.NewServer(saying("real"))
	defer server.Close()
	passEnded, failure := make(chan struct{}), make(chan error)
	newFixture(t).during(func() {
		go func() {
			<-passEnded
			_, err := bodyOf(http.Get(server.URL))
			failure <- err
		}()
	})
	close(passEnded)
	if err := <-failure; err == nil || !strings.Contains(err.Error(), "the pass has ended") {
		t.Errorf("got %v", err)
	}
}
