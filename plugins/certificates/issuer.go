// The controller of Issuers: it keeps a CA's root, or an ACME account with its responder.

package main

import (
	"cmp"
	"slices"

	"homeostat"
	"homeostat/kinds"
)

func secretOf(issuer *Issuer) string {
	if ca := issuer.Spec.CA; ca != nil {
		return cmp.Or(ca.SecretName, issuer.Name+"-ca")
	}
	return issuer.Name + "-account"
}

func accountOf(issuer *Issuer) account {
	return account{Server: issuer.Spec.ACME.Server, Secret: secretOf(issuer)}
}

func isReady(issuer *Issuer) bool {
	ready := homeostat.FindCondition(issuer.Status.Conditions, "Ready")
	return ready.Status == homeostat.True && ready.ObservedGeneration == issuer.Generation
}

func (config Config) desireIssuer(pass *homeostat.Pass, issuer *Issuer) ([]homeostat.Child, error) {
	spec := issuer.Spec
	switch {
	case (spec.CA == nil) == (spec.ACME == nil):
		return nil, homeostat.Invalid("an Issuer needs one of ca and acme")
	case spec.CA != nil && spec.CA.SecretName != "":
		return nil, nil
	case spec.ACME != nil && !slices.ContainsFunc(config.Servers, func(s Server) bool { return s.URL == spec.ACME.Server }):
		return nil, homeostat.Invalid("%s is not among the servers in the plugin's config", spec.ACME.Server)
	}
	secret, err := homeostat.LoadGeneratedSecret(pass, secretOf(issuer))
	if err != nil {
		return nil, err
	}
	if spec.CA != nil {
		if !secret.Fill(nil) {
			secret.Fill(newRoot(issuer.Namespace+"/"+issuer.Name, pass.Now()))
		}
		return []homeostat.Child{secret.Child()}, nil
	}
	key, err := decodeKey([]byte(secret.Value("tls.key", func() string { return string(encodeKey(newKey())) })))
	if err != nil {
		return nil, homeostat.Invalid("Secret %s: %w", secretOf(issuer), err)
	}
	return append(responder(issuer, config.Image, thumbprint(key)), secret.Child()), nil
}

func reconcileIssuer(pass *homeostat.Pass, issuer *Issuer, diff homeostat.Diff) (homeostat.Plan, error) {
	plan, ready := diff.Converge(), diff.Ready()
	// A key is stored before it is used, so that no crash can lose it.
	if secret := diff.Child(kinds.Secret, secretOf(issuer)); secret != nil && secret.State != homeostat.Surplus && !secret.Readiness().Ready {
		plan.Status, plan.Conditions = IssuerStatus{Revision: issuer.Status.Revision}, []homeostat.Condition{ready}
		return plan, nil
	}
	if spec := issuer.Spec.CA; spec != nil {
		ca, err := loadAuthority(pass, secretOf(issuer))
		if err != nil {
			return plan, err
		}
		plan.Status = IssuerStatus{Revision: digest(string(encodeChain(ca.pair.Certificate...)), string(ca.roots), spec.Duration.String())}
		plan.AgainAt = ca.pair.Leaf.NotAfter
	} else {
		key, err := loadKey(pass, secretOf(issuer))
		if err != nil {
			return plan, err
		}
		spec := issuer.Spec.ACME
		wanted := registration{accountOf(issuer), spec.Email, spec.AgreeToTerms, thumbprint(key)}
		// It runs once for each input, and its result stays for as long as plans ask for it.
		plan.Add(homeostat.Step{Action: register.With(wanted)})
		if done, _, err := register.Result(pass); err != nil {
			return plan, err
		} else if done != wanted.digest() {
			ready = homeostat.NewCondition("Ready", false, "Registering", "The account is being registered")
		}
		plan.Status = IssuerStatus{Revision: digest(spec.Server), Thumbprint: wanted.Thumbprint}
	}
	plan.Conditions = []homeostat.Condition{ready}
	return plan, nil
}
