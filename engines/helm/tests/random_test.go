// Random values, certificates and the clock, through edits of the chart and the values.

package tests

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"homeostat/kinds"
)

func ledger(t *testing.T, values string) shop {
	s := newShop(t, fromFolder("../testdata/ledger"), values)
	s.Settle()
	return s
}

const plain = "hooks: false\ntls: false\n"

func (s shop) assertCertificateIsFor(host string) {
	s.t.Helper()
	data, roots := s.secret("shop-tls"), x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(data["ca.crt"]))
	pair := must(tls.X509KeyPair([]byte(data["tls.crt"]), []byte(data["tls.key"])))
	must(pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host}))
}

func TestValuesRestAndDifferBetweenParentsWithOneUID(t *testing.T) {
	first, second := ledger(t, plain), ledger(t, plain)
	equal(t, first.Parent.Get("metadata", "uid"), second.Parent.Get("metadata", "uid"))
	data := first.secret("shop")
	equal(t, []int{len(data["password"]), len(data["pin"]), len(data["looked-up"])}, []int{20, 4, 36})
	equal(t, data["url"], "db://root:"+data["password"]+"@db.example.com")
	differ(t, data["user-ann"], data["user-bob"])
	differ(t, data["password"], second.secret("shop")["password"])
	// The checksum did not change once lookup found the Secret.
	equal(t, first.Object(kinds.Deployment, "shop").Int("metadata", "generation"), int64(1))
	first.assertRest()
}

func TestEditedValuesKeepEachPasswordWithItsField(t *testing.T) {
	s := ledger(t, plain)
	want := s.secret("shop")
	s.change(plain + "host: db.example.org\nusers: [abe, bob, ann]")
	got := s.secret("shop")
	want["url"], want["user-abe"] = "db://root:"+want["password"]+"@db.example.org", got["user-abe"]
	equal(t, got, want)
	differ(t, got["user-abe"], got["user-ann"])

	s.change(plain + "users: [cat]")
	differ(t, s.secret("shop")["user-cat"], want["user-abe"])
	s.change(plain + "users: [bob]")
	equal(t, s.secret("shop")["user-bob"], want["user-bob"])
	equal(t, s.secret("shop")["hashed"], want["hashed"])
	s.assertRest()
}

func TestAnEditedChartKeepsThem(t *testing.T) {
	s := ledger(t, plain)
	want := s.secret("shop")
	s.edit("templates/secret.yaml", "{{- $password := randAlphaNum 20 }}", "{{- $first := randAlphaNum 20 }}\n{{- $password := randAlpha 32 }}")
	s.edit("templates/secret.yaml", "  url:", "  first: {{ $first | b64enc }}\n  second: {{ randAlphaNum 12 | sha256sum | b64enc }}\n  url:")
	s.edit("templates/deployment.yaml", "/secret.yaml", "/moved.yaml")
	s.Files["chart/templates/moved.yaml"] = s.Files["chart/templates/secret.yaml"]
	delete(s.Files, "chart/templates/secret.yaml")
	s.Settle()
	got := s.secret("shop")
	want["first"], want["second"] = got["first"], got["second"]
	equal(t, got, want)
	differ(t, got["first"], got["password"])
	differ(t, got["second"], got["hashed"])
	s.assertRest()
}

func TestAnEditThatDoesNotTouchThePodsLeavesThem(t *testing.T) {
	s := ledger(t, plain)
	before := s.podTemplate()
	s.Now = s.Now.AddDate(0, 0, 1)
	s.change(plain + "unused: 1")
	equal(t, s.podTemplate(), before)
	s.change(plain + "host: db.example.org")
	differ(t, s.podTemplate(), before)
}

func TestPasswordsInOneFileFollowTheirLines(t *testing.T) {
	s := newShop(t, secretWith("users: |", "{{- range .Values.users }}", "  {{ . }}={{ randAlphaNum 8 }}", "{{- end }}"), "users: [ann, bob]")
	s.Settle()
	before := strings.Fields(s.secret("shop")["users"])
	s.change("users: [abe, bob, ann]")
	after := strings.Fields(s.secret("shop")["users"])
	equal(t, []string{after[2], after[1]}, before)
}

func TestEveryFunctionThatVariesComesToRest(t *testing.T) {
	s := newShop(t, secretWith(
		`ascii: {{ randAscii 9 | quote }}`, `bytes: {{ randBytes 9 | quote }}`, `number: "{{ randInt 0 1000000 }}"`,
		`shuffled: {{ randAlpha 9 | shuffle }}`, `login: {{ htpasswd "ann" (required "give one" .Values.password) | quote }}`,
		`sealed: {{ encryptAES "key" "text" | quote }}`, `order: {{ keys .Values | join "," }} {{ values .Values | join "," }}`,
		`time: {{ date "2006-01-02" "" }} {{ ago now }} {{ dateInZone "15:04" 0 "Asia/Tokyo" }}`,
		`{{- $ca := genCAWithKey "ca" 9 (genPrivateKey "ecdsa") }}`,
		`built: {{ (buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key)).Cert | quote }}`,
	), "{password: one, a: 1, b: 2}")
	s.Settle()
	s.assertRest()
	before := s.secret("shop")
	equal(t, before["time"], "2023-11-14 0s 09:00")
	equal(t, strings.HasPrefix(before["built"], "-----BEGIN CERTIFICATE"), true)
	s.change("{password: two, a: 1, b: 2}")
	after := s.secret("shop")
	differ(t, after["login"], before["login"])
	before["login"], before["order"] = after["login"], "a,b,password 1,2,two"
	equal(t, after, before)
}

func TestACertificateChangesOnlyForNewNamesOrNearItsEnd(t *testing.T) {
	s := ledger(t, "hooks: false")
	s.assertCertificateIsFor("db.example.com")
	first := s.secret("shop-tls")
	s.change("{hooks: false, tls: false}")
	s.change("{hooks: false, image: 'ledger:2'}")
	equal(t, s.secret("shop-tls"), first)

	s.change("{hooks: false, host: db.example.org}")
	s.assertCertificateIsFor("db.example.org")
	equal(t, s.secret("shop-tls")["ca.crt"], first["ca.crt"])

	passwords, pods, wait := s.secret("shop"), s.podTemplate(), s.Settle().AgainIn
	equal(t, wait.Hours(), 90*24.0)
	s.Now = s.Now.Add(wait)
	s.Settle()
	s.assertCertificateIsFor("db.example.org")
	differ(t, s.secret("shop-tls")["ca.crt"], first["ca.crt"])
	differ(t, s.podTemplate(), pods)
	equal(t, s.secret("shop"), passwords)
}

func TestADeletedSecretComesBackAsItWas(t *testing.T) {
	s := ledger(t, plain)
	before := s.secret("shop")
	s.Remove(kinds.Secret, "shop")
	s.Settle()
	equal(t, s.secret("shop"), before)
}

func TestALostStateIsReadFromTheChildren(t *testing.T) {
	s := ledger(t, "hooks: false")
	passwords, certificates, pods := s.secret("shop"), s.secret("shop-tls"), s.podTemplate()
	s.Remove(kinds.Secret, stateName)
	s.Settle()
	equal(t, []any{s.secret("shop"), s.secret("shop-tls"), s.podTemplate()}, []any{passwords, certificates, pods})

	// The CA's key was only in the state, so a new name needs a new CA.
	s.change("{hooks: false, host: db.example.org}")
	s.assertCertificateIsFor("db.example.org")
	want := maps.Clone(passwords)
	want["url"] = "db://root:" + passwords["password"] + "@db.example.org"
	equal(t, s.secret("shop"), want)
}

func TestTheStoredSampleOfAStateGivesItsValues(t *testing.T) {
	var sample struct {
		Template, Values string
		State            json.RawMessage
		Secret           map[string]string
	}
	must(0, json.Unmarshal(must(os.ReadFile("../../../tests/frozen/1.1/helm-state.json")), &sample))
	s := newShop(t, withTemplate(sample.Template), sample.Values)
	s.Settle()
	s.Object(kinds.Secret, stateName).Set(base64.StdEncoding.EncodeToString(sample.State), "data", "state")
	s.Remove(kinds.Secret, "shop")
	s.Settle()
	equal(t, s.secret("shop"), sample.Secret)

	// Now each value must be found by its field.
	s.edit("templates/all.yaml", "stringData:", "stringData:\n  first: {{ randAlphaNum 12 }}")
	s.Settle()
	sample.Secret["first"], sample.Secret["revision"] = s.secret("shop")["first"], "3"
	equal(t, s.secret("shop"), sample.Secret)
}

func TestAStateThatCannotBeReadIsNotReplaced(t *testing.T) {
	s := ledger(t, plain)
	s.Object(kinds.Secret, stateName).Set("eyJ2IjoyfQ==", "data", "state")
	says(t, s.failure(), "is in format 2")
	s.Object(kinds.Secret, stateName).Set("ew==", "data", "state")
	says(t, s.failure(), "is damaged")
}

func TestAStateThatSomeoneElseMadeIsNotUsed(t *testing.T) {
	data := ledger(t, plain).Object(kinds.Secret, stateName).Get("data")
	s := newShop(t, fromFolder("../testdata/ledger"), plain)
	s.Insert(kinds.Secret, stateName, object{"data": data})
	says(t, s.failure(), "Secret "+stateName+" exists")
}
