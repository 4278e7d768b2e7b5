// The Issuer and Certificate resources. Their CRDs come from these types and their tags.

package main

import (
	"time"

	"homeostat"
)

type Issuer = homeostat.Custom[IssuerSpec, IssuerStatus]

type IssuerSpec struct {
	CA   *CASpec   `json:"ca,omitempty" description:"Signs with a CA whose key is in a Secret."`
	ACME *ACMESpec `json:"acme,omitempty" description:"Orders from an ACME server, with HTTP-01 challenges."`
}

type CASpec struct {
	SecretName string             `json:"secretName,omitempty" description:"A Secret with the CA's tls.crt and tls.key. Without it, a root is made."`
	Duration   homeostat.Duration `json:"duration" default:"2160h" rule:"self >= duration('10m')" description:"How long its certificates last."`
}

type ACMESpec struct {
	Server           string `json:"server" description:"The URL of the server's directory, as the plugin's config lists it."`
	AgreeToTerms     bool   `json:"agreeToTerms" rule:"self == true" description:"You accept the server's terms of service."`
	Email            string `json:"email,omitempty" pattern:"^[^@ ]+@[^@ ]+$" description:"The account's contact."`
	IngressClassName string `json:"ingressClassName,omitempty" description:"The class of the Ingresses for challenges. Without it, none is made."`
}

type IssuerStatus struct {
	Revision   string                `json:"revision,omitempty" description:"When this changes, certificates are issued again."`
	Thumbprint string                `json:"thumbprint,omitempty" description:"That of the ACME account's public key."`
	Conditions []homeostat.Condition `json:"conditions,omitempty"`
}

// A Certificate also carries what Desire has found over to Reconcile.
type Certificate struct {
	homeostat.Custom[CertificateSpec, CertificateStatus]
	stored   *issued   // nil unless the Secret has a certificate as the spec asks
	progress *progress // nil unless one is being issued
}

type CertificateSpec struct {
	Issuer   string    `json:"issuer" minLength:"1" description:"The name of an Issuer in this namespace."`
	DNSNames []DNSName `json:"dnsNames" minItems:"1" maxItems:"100" schema:"{\"x-kubernetes-list-type\":\"set\"}" description:"The names to certify, in lower case."`
}

type DNSName string

func (DNSName) Schema() homeostat.Object {
	const label = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`
	return homeostat.Object{"type": "string", "maxLength": 253, "pattern": `^(\*\.)?` + label + `(\.` + label + `)*$`}
}

type CertificateStatus struct {
	NotAfter    time.Time `json:"notAfter,omitzero" description:"When the certificate in the Secret expires."`
	RenewalTime time.Time `json:"renewalTime,omitzero" description:"When it is due to be replaced."`
	Order       Order     `json:"order,omitzero" description:"The ACME order that is under way."`
}

type Order struct {
	ID       string    `json:"id" description:"A digest of the names, the account and the public key."`
	URL      string    `json:"url,omitempty"`
	PlacedAt time.Time `json:"placedAt,omitzero"`
	Failures int       `json:"failures,omitempty" description:"How many orders before it have failed."`
	Problem  string    `json:"problem,omitempty" description:"Why the last of them did."`
	RetryAt  time.Time `json:"retryAt,omitzero"`
}

const apiVersion = "certificates.homeostat.dev/v1"

var (
	issuerKind      = homeostat.Kind{APIVersion: apiVersion, Kind: "Issuer"}
	certificateKind = homeostat.Kind{APIVersion: apiVersion, Kind: "Certificate"}
)

var crds = []homeostat.CRD{{
	Kind: issuerKind,
	Type: struct {
		Spec   IssuerSpec   `json:"spec" rule:"has(self.ca) != has(self.acme)"`
		Status IssuerStatus `json:"status"`
	}{},
	Description: "A CA or an ACME account, for the Certificates in its namespace.",
	Columns:     []homeostat.Column{homeostat.ConditionColumn("Ready")},
}, {
	Kind:        certificateKind,
	Type:        Certificate{},
	Description: "A certificate and its key, which are kept in the Secret NAME-tls and renewed in time.",
	Columns: []homeostat.Column{
		homeostat.ConditionColumn("Ready"),
		{Name: "Issuer", Path: ".spec.issuer"},
		{Name: "Expires", Path: ".status.notAfter"},
	},
}}
