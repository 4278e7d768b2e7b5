// Issuers that are a CA, and what is the same for all Certificates.

package main

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"strings"
	"testing"
	"time"

	"homeostat"
	"homeostat/kinds"
)

const day = 24 * time.Hour

func parent(t *testing.T, kind homeostat.Kind, name string, spec object) *homeostat.Harness {
	body := object{"apiVersion": apiVersion, "kind": kind.Kind, "metadata": object{"name": name}, "spec": spec}
	harness := homeostat.NewHarness(t, plugin, body)
	harness.Now = time.Now().Truncate(time.Second)
	return harness
}

// certificateOf gives a Certificate named web, beside the Issuer and its Secrets as they are now.
func certificateOf(t *testing.T, issuer *homeostat.Harness, names ...string) *homeostat.Harness {
	web := parent(t, certificateKind, "web", object{"issuer": "main", "dnsNames": names})
	web.Config, web.Answer, web.Now = issuer.Config, issuer.Answer, issuer.Now
	show(issuer, web)
	return web
}

func show(issuer, to *homeostat.Harness) {
	metadata := object{"generation": issuer.Parent.Get("metadata", "generation")}
	to.Insert(issuerKind, "main", object{"metadata": metadata, "spec": issuer.Parent["spec"], "status": issuer.Parent["status"]})
	for _, found := range issuer.Objects() {
		if found.Ref().Is(kinds.Secret) {
			to.Insert(kinds.Secret, found.Ref().Name, object{"data": found["data"]})
		}
	}
}

func dataOf(t *testing.T, harness *homeostat.Harness, name string) map[string][]byte {
	t.Helper()
	var secret Secret
	if err := harness.Object(kinds.Secret, name).Decode(&secret); err != nil || secret.Data == nil {
		t.Fatalf("there is no Secret %s: %v, %v", name, err, harness.Parent["status"])
	}
	return secret.Data
}

func leafOf(t *testing.T, web *homeostat.Harness) *x509.Certificate {
	t.Helper()
	data := dataOf(t, web, "web-tls")
	return must(tls.X509KeyPair(data["tls.crt"], data["tls.key"])).Leaf
}

func expectTrusted(t *testing.T, web *homeostat.Harness, name string) {
	t.Helper()
	data := dataOf(t, web, "web-tls")
	options := x509.VerifyOptions{DNSName: name, CurrentTime: web.Now, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(data["ca.crt"])
	options.Intermediates.AppendCertsFromPEM(data["tls.crt"])
	if _, err := leafOf(t, web).Verify(options); err != nil {
		t.Fatal(err)
	}
}

func expectCondition(t *testing.T, harness *homeostat.Harness, conditionType string, status homeostat.ConditionStatus, says string) {
	t.Helper()
	if found := harness.Condition(conditionType); found.Status != status || !strings.Contains(found.Reason+": "+found.Message, says) {
		t.Fatalf("%s is %+v, and should be %s with %q", conditionType, found, status, says)
	}
}

func expectFailure(t *testing.T, harness *homeostat.Harness, says string) {
	t.Helper()
	if _, err := harness.Pass(); err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("the pass gave %v, and should fail with %q", err, says)
	}
}

func rootIssuer(t *testing.T) *homeostat.Harness {
	issuer := parent(t, issuerKind, "main", object{"ca": object{}})
	issuer.Settle()
	return issuer
}

// intermediateIssuer has a Secret of the user's, whose certificate lasts for 30 days and may be changed by edit.
func intermediateIssuer(t *testing.T, edit func(*x509.Certificate)) *homeostat.Harness {
	issuer := parent(t, issuerKind, "main", object{"ca": object{"secretName": "theirs"}})
	made := newRoot("root", issuer.Now)
	root, key := must(tls.X509KeyPair([]byte(made["tls.crt"]), []byte(made["tls.key"]))), newKey()
	root.Leaf.MaxPathLen, root.Leaf.MaxPathLenZero = 1, false
	rootDER := must(x509.CreateCertificate(rand.Reader, root.Leaf, root.Leaf, root.Leaf.PublicKey, root.PrivateKey))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "intermediate"}, NotBefore: issuer.Now, NotAfter: issuer.Now.Add(30 * day),
		IsCA: true, BasicConstraintsValid: true,
	}
	edit(template)
	der := must(x509.CreateCertificate(rand.Reader, template, root.Leaf, key.Public(), root.PrivateKey))
	data := object{"tls.crt": encodeChain(der), "tls.key": encodeKey(key), "ca.crt": encodeChain(rootDER)}
	issuer.Insert(kinds.Secret, "theirs", object{"data": data})
	return issuer
}

func TestACertificateIsRenewedWithANewKeyAfterTwoThirdsOfItsLife(t *testing.T) {
	web := certificateOf(t, rootIssuer(t), "web.test", "*.web.test")
	plan := web.Settle()
	expectTrusted(t, web, "any.web.test")
	expectCondition(t, web, "Ready", homeostat.True, "web-tls")
	if plan.AgainIn.Round(time.Hour) != 60*day {
		t.Fatalf("it is due in %s", plan.AgainIn)
	}
	first := leafOf(t, web)

	web.Now = web.Now.Add(plan.AgainIn - time.Second)
	if web.Settle(); !leafOf(t, web).Equal(first) {
		t.Fatal("it was renewed early")
	}
	web.Now = web.Now.Add(time.Second)
	must(web.Pass())
	expectCondition(t, web, "Ready", homeostat.True, "Issued")
	if bytes.Equal(leafOf(t, web).RawSubjectPublicKeyInfo, first.RawSubjectPublicKeyInfo) {
		t.Fatal("it has the same key")
	}
}

func TestItIsIssuedAgainForOtherNamesADamagedSecretOrAnotherCA(t *testing.T) {
	issuer := rootIssuer(t)
	web := certificateOf(t, issuer, "a.test", "b.test")
	web.Settle()
	for _, change := range []func(){
		func() { web.Parent.Set([]string{"a.test"}, "spec", "dnsNames") },
		func() { web.Object(kinds.Secret, "web-tls").Set(encodeKey(newKey()), "data", "tls.key") },
		func() { issuer.Remove(kinds.Secret, "main-ca"); issuer.Settle(); show(issuer, web) },
	} {
		before := leafOf(t, web)
		change()
		if web.Settle(); leafOf(t, web).Equal(before) {
			t.Fatal("it was not issued again")
		}
		expectTrusted(t, web, "a.test")
	}
	if !bytes.Equal(dataOf(t, web, "web-tls")["ca.crt"], dataOf(t, issuer, "main-ca")["tls.crt"]) {
		t.Fatal("it has the earlier root")
	}
}

// Another revision would have every certificate issued again, and another name would make a new account.
func TestWhatIsStoredKeepsItsFirstFormat(t *testing.T) {
	issuer := rootIssuer(t)
	issuer.Parent.Set("r", "status", "revision")
	web := certificateOf(t, issuer, "b.test", "a.test")
	web.Settle()
	said := func(key string) string {
		return web.Object(kinds.Secret, "web-tls").Text("metadata", "annotations", "certificates.homeostat.dev/"+key)
	}
	if said("revision.v1") != "a7958d11d923fbc3c26cd433ea71c53a" || said("issued-at") != web.Now.UTC().Format(time.RFC3339) {
		t.Errorf("the Secret says %s and %s", said("revision.v1"), said("issued-at"))
	}
	if name := secretOf(&Issuer{}); name != "-account" {
		t.Errorf("an account's Secret ends in %s", name)
	}
}

func TestTheSecretOutlastsItsIssuerAndItsOwnExpiry(t *testing.T) {
	web := certificateOf(t, rootIssuer(t), "web.test")
	web.Settle()
	first := leafOf(t, web)

	web.Object(issuerKind, "main").Set(nil, "status", "conditions")
	web.Now = web.Now.Add(70 * day)
	web.Now = web.Now.Add(web.Settle().AgainIn)
	expectCondition(t, web, "Ready", homeostat.True, "Issued")
	expectCondition(t, web, "Issuing", homeostat.True, "IssuerNotReady")
	web.Settle()
	expectCondition(t, web, "Ready", homeostat.False, "Expired")

	web.Remove(issuerKind, "main")
	if expectFailure(t, web, "there is no Issuer named main"); !leafOf(t, web).Equal(first) {
		t.Fatal("the Secret has changed")
	}
}

func TestAnIntermediateIsInTheChainAndItsEndSetsOffNoLoop(t *testing.T) {
	issuer := intermediateIssuer(t, func(*x509.Certificate) {})
	end := issuer.Now.Add(issuer.Settle().AgainIn)
	web := certificateOf(t, issuer, "web.test")
	web.Settle()
	if expectTrusted(t, web, "web.test"); !leafOf(t, web).NotAfter.Equal(end) {
		t.Fatalf("it lasts until %s, and its CA until %s", leafOf(t, web).NotAfter, end)
	}
	web.Now, issuer.Now = end.Add(-time.Second), end
	web.Settle()
	expectFailure(t, issuer, "Secret theirs: its certificate expired")
}

func TestWhatNoPeerWouldTrustIsNotIssued(t *testing.T) {
	expectFailure(t, intermediateIssuer(t, func(c *x509.Certificate) { c.IsCA = false }), "not that of a CA")

	issuer := intermediateIssuer(t, func(c *x509.Certificate) { c.PermittedDNSDomains = []string{"ours.test"} })
	issuer.Settle()
	expectFailure(t, certificateOf(t, issuer, "theirs.test"), "not permitted")
}

func TestADamagedRootIsNotReplaced(t *testing.T) {
	issuer := rootIssuer(t)
	issuer.Object(kinds.Secret, "main-ca").Set([]byte("damaged"), "data", "tls.crt")
	expectFailure(t, issuer, "Secret main-ca")
}
