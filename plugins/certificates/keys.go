// Keys and certificates, as Secrets hold them.

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/acme"

	"homeostat"
	"homeostat/kinds"
)

type Secret struct {
	homeostat.Metadata `json:"metadata"`
	Data               map[string][]byte `json:"data"`
}

func secretData(pass *homeostat.Pass, name string) (map[string][]byte, error) {
	secret, err := homeostat.Get[Secret](pass, pass.Ref(kinds.Secret, name))
	if err != nil {
		return nil, err
	} else if secret == nil {
		return nil, homeostat.Invalid("there is no Secret named %s", name)
	}
	return secret.Data, nil
}

// must is for what only a bug could make fail, such as encoding a key that was just made.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() *ecdsa.PrivateKey {
	return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
}

func encodeKey(key *ecdsa.PrivateKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
}

func decodeKey(text []byte) (*ecdsa.PrivateKey, error) {
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(*ecdsa.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("its tls.key is not an ECDSA key in PKCS #8")
}

func loadKey(pass *homeostat.Pass, secretName string) (*ecdsa.PrivateKey, error) {
	data, err := secretData(pass, secretName)
	if err != nil {
		return nil, err
	}
	key, err := decodeKey(data["tls.key"])
	if err != nil {
		return nil, homeostat.Invalid("Secret %s: %w", secretName, err)
	}
	return key, nil
}

func thumbprint(key *ecdsa.PrivateKey) string {
	return must(acme.JWKThumbprint(key.Public()))
}

func encodeChain(chain ...[]byte) (text []byte) {
	for _, der := range chain {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	return text
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}
