// ACME Issuers against pebble, which tests/server starts. It validates each challenge.

package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strings"
	"syscall"
	"testing"
	"time"

	"homeostat"
	"homeostat/hosthttp"
	"homeostat/kinds"
)

type pebble struct {
	t      *testing.T
	env    []string
	issuer *homeostat.Harness
	// inside and outside are the thumbprints that the self-check and pebble are answered with.
	inside, outside string
	// lose has the reply to the next request that is accepted under this path get lost.
	lose string
	// redirect, if set, is where the self-check is sent on to.
	redirect string
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// startPebble also makes an Issuer that is ready.
func startPebble(t *testing.T) *pebble {
	if _, err := exec.LookPath("pebble"); err != nil {
		t.Fatal(err)
	}
	p, port, scratch := &pebble{t: t}, freePort(), t.TempDir()
	responder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s.%s", path.Base(r.URL.Path), p.outside)
	}))
	t.Cleanup(responder.Close)
	httpPort := fmt.Sprint(responder.Listener.Addr().(*net.TCPAddr).Port)
	p.env = append(os.Environ(), "SCRATCH="+scratch, "PORT="+port, "DNS_PORT="+freePort(), "HTTP_PORT="+httpPort)
	server := exec.Command("tests/server", "start")
	server.Env, server.SysProcAttr = p.env, &syscall.SysProcAttr{Setpgid: true}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Kill(-server.Process.Pid, syscall.SIGKILL); server.Wait() })
	eventually(t, "pebble", func() bool { _, err := p.list(); return err == nil })

	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(must(os.ReadFile(scratch + "/ca.crt")))
	directory := "https://127.0.0.1:" + port + "/dir"
	p.issuer = parent(t, issuerKind, "main", object{"acme": object{"server": directory, "agreeToTerms": true, "ingressClassName": "public"}})
	p.issuer.Config, p.issuer.Answer = object{"servers": []object{{"url": directory}}}, p.answer(&http.Transport{TLSClientConfig: trust})
	p.issuer.Settle()
	expectCondition(t, p.issuer, "Ready", homeostat.False, "main-responder")
	p.issuer.MakeReady(kinds.Deployment, "main-responder")
	p.issuer.Settle()
	p.inside = p.issuer.Parent.Text("status", "thumbprint")
	p.outside = p.inside
	return p
}

func (p *pebble) answer(transport http.RoundTripper) func(homeostat.Request) (homeostat.Reply, error) {
	forward := hosthttp.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Scheme == "http" && p.redirect != "" {
			http.Redirect(w, r, p.redirect, http.StatusPermanentRedirect)
			return
		} else if r.URL.Scheme == "http" {
			fmt.Fprintf(w, "%s.%s", path.Base(r.URL.Path), p.inside)
			return
		}
		response := must(transport.RoundTrip(r))
		defer response.Body.Close()
		for name, values := range response.Header {
			w.Header()[name] = values
		}
		w.WriteHeader(response.StatusCode)
		io.Copy(w, response.Body)
	}))
	return func(request homeostat.Request) (homeostat.Reply, error) {
		reply, err := forward(request)
		if p.lose != "" && reply.Code < 300 && strings.Contains(request.Exchange.(homeostat.HTTP).URL, p.lose) {
			p.lose = ""
			return homeostat.Reply{}, &homeostat.HostError{Reason: "Timeout", Message: "the reply was lost", MaybeApplied: true}
		}
		return reply, err
	}
}

func (p *pebble) list() ([]byte, error) {
	list := exec.Command("tests/server", "list")
	list.Env = p.env
	return list.Output()
}

func (p *pebble) expectMade(what string, want int) {
	p.t.Helper()
	if got := bytes.Count(must(p.list()), []byte(what)); got != want {
		p.t.Fatalf("%s: pebble has made %d, and not %d", what, got, want)
	}
}

// runUntil runs passes, which may fail, until Issuing has this reason.
func runUntil(t *testing.T, web *homeostat.Harness, reason string) {
	t.Helper()
	var err error
	defer func() {
		if t.Failed() {
			t.Log(err, web.Parent["status"])
		}
	}()
	eventually(t, reason, func() bool { _, err = web.Pass(); return err == nil && web.Condition("Issuing").Reason == reason })
}

func TestACertificateIsOrderedAndRenewedOnceWhileItStaysReady(t *testing.T) {
	p := startPebble(t)
	web := certificateOf(t, p.issuer, "b.test", "a.test")
	runUntil(t, web, "NotDue")
	first, plan := leafOf(t, web), web.Settle()
	if len(web.Object(kinds.Ingress, "web-challenges").Objects("spec", "rules")) != 2 {
		t.Fatal("the Ingress lacks a name")
	}
	if web.Object(kinds.Secret, "web-next-key") != nil || web.Parent.Get("status", "order") != nil {
		t.Fatal("the order is left behind")
	}

	// The new certificate has pebble's time, so by this clock it is due at once.
	web.Now = web.Now.Add(plan.AgainIn + day)
	eventually(t, "the renewal", func() bool {
		must(web.Pass())
		expectCondition(t, web, "Ready", homeostat.True, "Issued")
		return !leafOf(t, web).Equal(first)
	})
	if web.Settle(); bytes.Equal(leafOf(t, web).RawSubjectPublicKeyInfo, first.RawSubjectPublicKeyInfo) {
		t.Fatal("it has the same key")
	}
	p.expectMade("order", 2)
}

func TestNoLostReplyLeadsToASecondOrder(t *testing.T) {
	p := startPebble(t)
	// The last is on the second page of the account's orders.
	for count, lost := range []string{"/chalZ/", "/finalize-order/", "/certZ/", "/order-plz"} {
		web := certificateOf(t, p.issuer, fmt.Sprintf("web%d.test", count), "also.test")
		p.lose = lost
		if runUntil(t, web, "NotDue"); p.lose != "" {
			t.Fatalf("nothing was sent to %s", lost)
		}
		p.expectMade("order", count+1)
		p.expectMade("certificate", count+1)
	}
}

func TestNothingIsOrderedUntilTheNamesLeadToTheResponder(t *testing.T) {
	p := startPebble(t)
	web := certificateOf(t, p.issuer, "web.test")
	p.inside = "wrong"
	web.Settle()
	expectCondition(t, web, "Ready", homeostat.False, "http://web.test/.well-known/acme-challenge/self-check must lead to")
	p.expectMade("order", 0)
	expectFailure(t, certificateOf(t, p.issuer, "*.web.test"), "wildcard")
}

func TestARedirectToHTTPSPassesTheSelfCheckIfItKeepsThePath(t *testing.T) {
	p := startPebble(t)
	web := certificateOf(t, p.issuer, "web.test")
	p.redirect = "https://web.test/"
	runUntil(t, web, "Unreachable")
	p.redirect = "https://web.test/.well-known/acme-challenge/self-check"
	runUntil(t, web, "NotDue")
}

func TestAFailedChallengeIsExplainedAndTriedAgainEverLater(t *testing.T) {
	p := startPebble(t)
	web := certificateOf(t, p.issuer, "web.test")
	p.outside = "wrong"
	for count, backoff := range []time.Duration{5 * time.Minute, 10 * time.Minute} {
		runUntil(t, web, "OrderFailed")
		if plan := web.Settle(); plan.AgainIn != backoff {
			t.Fatalf("it waits for %s", plan.AgainIn)
		}
		expectCondition(t, web, "Ready", homeostat.False, "web.test: 403 urn:ietf:params:acme:error:unauthorized")
		p.expectMade("order", count+1)
		web.Now = web.Now.Add(backoff)
	}
	p.outside = p.inside
	runUntil(t, web, "NotDue")
}

func TestTheCertificateOfAnotherKeyIsNotStored(t *testing.T) {
	p := startPebble(t)
	one, other := certificateOf(t, p.issuer, "web.test"), certificateOf(t, p.issuer, "web.test")
	// The first pass stores a key, and the second orders.
	for _, web := range []*homeostat.Harness{one, one, other, other} {
		must(web.Pass())
	}
	p.expectMade("order", 1)
	runUntil(t, one, "NotDue")
	runUntil(t, other, "OrderFailed")
	expectCondition(t, other, "Ready", homeostat.False, "private key does not match")
	other.Now = other.Now.Add(firstBackoff)
	runUntil(t, other, "NotDue")
}

func TestAnIssuerKeepsItsAccountAndUsesOnlyAListedServer(t *testing.T) {
	p := startPebble(t)
	p.issuer.Parent.Set("ops@example.test", "spec", "acme", "email")
	p.issuer.Settle()
	expectCondition(t, p.issuer, "Ready", homeostat.True, "")
	p.expectMade("account", 1)
	p.issuer.Config = object{}
	expectFailure(t, p.issuer, "is not among the servers")
}
