// The controller of Certificates: it keeps the Secret as it is until it is due, and then has it issued again.

package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"time"

	"homeostat"
	"homeostat/kinds"
)

// These annotations on the Secret say what its certificate does not.
const (
	revisionAnnotation = "certificates.homeostat.dev/revision.v1"
	issuedAnnotation   = "certificates.homeostat.dev/issued-at"
)

type issued struct {
	notAfter, renewalTime time.Time
}

// progress says what a new certificate waits for.
type progress struct {
	reason, message string
	action          homeostat.Action
	againAt         time.Time
}

func (c *Certificate) names() (names []string) {
	for _, name := range c.Spec.DNSNames {
		names = append(names, string(name))
	}
	slices.Sort(names)
	return names
}

func (c *Certificate) revision(issuer *Issuer) string {
	return digest(append(c.names(), issuer.Status.Revision)...)
}

func (config Config) desireCertificate(pass *homeostat.Pass, c *Certificate) (children []homeostat.Child, err error) {
	issuer, err := homeostat.Get[Issuer](pass, pass.Ref(issuerKind, c.Spec.Issuer))
	if err != nil {
		return nil, err
	} else if issuer == nil {
		return nil, homeostat.Invalid("there is no Issuer named %s", c.Spec.Issuer)
	}
	if spec := issuer.Spec.ACME; spec != nil {
		if slices.ContainsFunc(c.names(), func(name string) bool { return strings.HasPrefix(name, "*") }) {
			return nil, homeostat.Invalid("an HTTP-01 challenge cannot prove a wildcard name")
		} else if spec.IngressClassName != "" {
			children = append(children, ingress(c, issuer))
		}
	}
	// Only its own, so that a namesake of someone else's is never taken for one of them.
	secrets, err := homeostat.Children[Secret](pass, kinds.Secret)
	if err != nil {
		return nil, err
	}
	own := map[string]Secret{}
	for _, secret := range secrets {
		own[secret.Name] = secret
	}
	secret, nextKey := own[c.Name+"-tls"], own[c.nextKeyName()].Data["tls.key"]

	var data map[string][]byte
	c.stored = c.inspect(secret, issuer)
	switch isDue := c.stored == nil || !pass.Now().Before(c.stored.renewalTime); {
	case !isDue:
		c.Status.Order, nextKey = Order{}, nil
	case !isReady(issuer):
		c.progress = &progress{reason: "IssuerNotReady", message: "Issuer " + issuer.Name + " is not ready"}
	case issuer.Spec.CA != nil:
		c.Status.Order, nextKey = Order{}, nil
		ca, err := loadAuthority(pass, secretOf(issuer))
		if err != nil {
			return nil, err
		}
		if data, err = ca.issue(c.names(), pass.Now(), issuer.Spec.CA.Duration.Duration); err != nil {
			return nil, err
		}
	default:
		// A key is stored before an order is placed for it, and serves for one certificate.
		if key, err := decodeKey(nextKey); err != nil || bytes.Equal(nextKey, secret.Data["tls.key"]) {
			c.progress, nextKey = &progress{reason: "Ordering", message: "A new key is being stored"}, encodeKey(newKey())
		} else {
			data, c.progress = (&renewal{config, pass, c, issuer, key}).advance()
		}
	}

	if data != nil {
		c.progress = &progress{reason: "Storing", message: "The new certificate is being stored"}
		annotations := map[string]string{revisionAnnotation: c.revision(issuer), issuedAnnotation: pass.Now().UTC().Format(time.RFC3339)}
		secret = Secret{homeostat.Metadata{Annotations: annotations}, data}
	}
	if secret.Data != nil {
		children = append(children, homeostat.Child{Kind: kinds.Secret, Name: c.Name + "-tls", Body: object{
			"type":     "kubernetes.io/tls",
			"metadata": object{"annotations": pick(secret.Annotations, revisionAnnotation, issuedAnnotation)},
			"data":     pick(secret.Data, "tls.crt", "tls.key", "ca.crt"),
		}})
	}
	if nextKey != nil {
		children = append(children, homeostat.Child{Kind: kinds.Secret, Name: c.nextKeyName(), Body: object{"data": object{"tls.key": nextKey}}})
	}
	return children, nil
}

func (c *Certificate) nextKeyName() string {
	return c.Name + "-next-key"
}

// pick leaves what others have added to a Secret to them.
func pick[V any](from map[string]V, keys ...string) map[string]V {
	picked := map[string]V{}
	for _, key := range keys {
		if value, found := from[key]; found {
			picked[key] = value
		}
	}
	return picked
}

// check gives the certificate in a Secret's data, if it has all the names and belongs to the key.
func (c *Certificate) check(data map[string][]byte) (*x509.Certificate, error) {
	pair, err := tls.X509KeyPair(data["tls.crt"], data["tls.key"])
	if err != nil {
		return nil, err
	}
	for _, name := range c.names() {
		if !slices.Contains(pair.Leaf.DNSNames, name) {
			return nil, fmt.Errorf("it lacks the name %s", name)
		}
	}
	return pair.Leaf, nil
}

func (c *Certificate) inspect(secret Secret, issuer *Issuer) *issued {
	leaf, err := c.check(secret.Data)
	if err != nil || secret.Annotations[revisionAnnotation] != c.revision(issuer) {
		return nil
	}
	lifetime := leaf.NotAfter.Sub(leaf.NotBefore)
	due := leaf.NotAfter.Add(-lifetime / 3)
	// One that was old on arrival, as with a wrong clock, must not set off one order after another.
	if at, err := time.Parse(time.RFC3339, secret.Annotations[issuedAnnotation]); err == nil && due.Before(at.Add(lifetime/10)) {
		due = at.Add(lifetime / 10)
	}
	return &issued{leaf.NotAfter, due.Truncate(time.Second)}
}

func reconcileCertificate(pass *homeostat.Pass, c *Certificate, diff homeostat.Diff) (homeostat.Plan, error) {
	plan, status := diff.Converge(), CertificateStatus{Order: c.Status.Order}
	issuing := homeostat.NewCondition("Issuing", false, "NotDue", "The certificate is not due yet")
	var deadlines []time.Time
	if p := c.progress; p != nil {
		issuing, deadlines = homeostat.NewCondition("Issuing", true, p.reason, p.message), []time.Time{p.againAt}
		if p.action != nil {
			plan.Add(homeostat.Step{Action: p.action})
		}
	}
	// It stays ready through a renewal, for as long as the stored certificate is good.
	ready := homeostat.NewCondition("Ready", false, issuing.Reason, issuing.Message)
	if c.stored != nil {
		status.NotAfter, status.RenewalTime = c.stored.notAfter, c.stored.renewalTime
		deadlines = append(deadlines, status.RenewalTime, status.NotAfter)
		ready = homeostat.NewCondition("Ready", true, "Issued", "The certificate is in Secret "+c.Name+"-tls")
		if !pass.Now().Before(status.NotAfter) {
			ready = homeostat.NewCondition("Ready", false, "Expired", "The certificate has expired")
		}
	}
	if ahead := slices.DeleteFunc(deadlines, func(at time.Time) bool { return !at.After(pass.Now()) }); len(ahead) > 0 {
		plan.AgainAt = slices.MinFunc(ahead, time.Time.Compare)
	}
	plan.Status, plan.Conditions = status, []homeostat.Condition{ready, issuing}
	return plan, nil
}
