// A CA whose key is in a Secret.

package main

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"

	"homeostat"
)

// backdating is for peers whose clocks are behind.
const backdating = time.Minute

type authority struct {
	pair tls.Certificate
	// roots is what its certificates' peers should trust, in PEM.
	roots []byte
}

func newRoot(name string, now time.Time) map[string]string {
	key, root := newKey(), &x509.Certificate{
		Subject:   pkix.Name{CommonName: name[:min(len(name), 64)]},
		NotBefore: now.Add(-backdating), NotAfter: now.AddDate(10, 0, 0),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der := must(x509.CreateCertificate(rand.Reader, root, root, key.Public(), key))
	return map[string]string{"tls.crt": string(encodeChain(der)), "tls.key": string(encodeKey(key))}
}

func loadAuthority(pass *homeostat.Pass, secretName string) (*authority, error) {
	data, err := secretData(pass, secretName)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(data["tls.crt"], data["tls.key"])
	switch {
	case err != nil:
		return nil, homeostat.Invalid("Secret %s: %w", secretName, err)
	case !pair.Leaf.IsCA:
		return nil, homeostat.Invalid("Secret %s: its certificate is not that of a CA", secretName)
	case !pass.Now().Before(pair.Leaf.NotAfter):
		return nil, homeostat.Invalid("Secret %s: its certificate expired at %s", secretName, pair.Leaf.NotAfter.Format(time.RFC3339))
	case len(data["ca.crt"]) > 0:
		return &authority{pair, data["ca.crt"]}, nil
	}
	return &authority{pair, encodeChain(pair.Certificate[len(pair.Certificate)-1])}, nil
}

// issue gives the data of a TLS Secret, with a new key.
func (ca *authority) issue(names []string, now time.Time, duration time.Duration) (map[string][]byte, error) {
	key, template := newKey(), &x509.Certificate{
		DNSNames:  names,
		NotBefore: now.Add(-backdating), NotAfter: now.Add(min(duration, ca.pair.Leaf.NotAfter.Sub(now))),
		BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.pair.Leaf, key.Public(), ca.pair.PrivateKey)
	if err == nil {
		err = ca.verify(der, now)
	}
	if err != nil {
		return nil, fmt.Errorf("the CA cannot issue it: %w", err)
	}
	chain := [][]byte{der}
	if isRoot := bytes.Equal(ca.pair.Leaf.RawIssuer, ca.pair.Leaf.RawSubject); !isRoot {
		chain = append(chain, ca.pair.Certificate...)
	}
	return map[string][]byte{"tls.crt": encodeChain(chain...), "tls.key": encodeKey(key), "ca.crt": ca.roots}, nil
}

// verify finds what a peer would, such as a name outside the CA's constraints.
func (ca *authority) verify(der []byte, now time.Time) error {
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return err
	}
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), CurrentTime: now, KeyUsages: leaf.ExtKeyUsage}
	options.Roots.AddCert(ca.pair.Leaf)
	_, err = leaf.Verify(options)
	return err
}
