// All that changes something on an ACME server. Each action is safe to run again after a crash.

package main

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/crypto/acme"

	"homeostat"
)

// Inputs name Secrets and hold no key, since `plan` and recordings show them.
type (
	registration struct {
		Account      account
		Email        string
		AgreeToTerms bool
		Thumbprint   string
	}
	request struct {
		Account   account
		Names     []string
		KeySecret string
		Order     Order
	}
)

func (r registration) digest() string {
	return digest(r.Account.Server, r.Email, r.Thumbprint)
}

// A server knows an account by its key, so it makes no second one.
var register = homeostat.ActionFunc[registration, string]{
	Name: "register",
	Run: func(pass *homeostat.Pass, in registration, _ homeostat.Invocation) (string, error) {
		client, err := in.Account.client(pass)
		if err != nil {
			return "", err
		}
		wanted := &acme.Account{}
		if in.Email != "" {
			wanted.Contact = []string{"mailto:" + in.Email}
		}
		_, err = client.Register(context.Background(), wanted, func(string) bool { return in.AgreeToTerms })
		if errors.Is(err, acme.ErrAccountAlreadyExists) {
			_, err = client.UpdateReg(context.Background(), wanted)
		}
		return in.digest(), err
	},
}

// ACME takes no idempotency key, so this first looks for the order that an earlier try has left.
var placeOrder = homeostat.ActionFunc[request, Order]{
	Name: "order",
	Run: func(pass *homeostat.Pass, in request, _ homeostat.Invocation) (Order, error) {
		client, err := in.Account.login(pass)
		if err != nil {
			return Order{}, err
		}
		order, err := client.openOrder(in.Names)
		if order == nil && err == nil {
			order, err = client.AuthorizeOrder(context.Background(), acme.DomainIDs(in.Names...))
		}
		if err != nil {
			return Order{}, err
		} else if order.URI == "" {
			return Order{}, errors.New("the server did not say where the order is")
		}
		in.Order.URL, in.Order.PlacedAt = order.URI, pass.Now().UTC().Truncate(time.Second)
		return in.Order, nil
	},
}

var acceptChallenges = onOrder("accept", acme.StatusPending, func(_ *homeostat.Pass, _ request, client *client, order *acme.Order) error {
	for _, url := range order.AuthzURLs {
		authorization, err := client.GetAuthorization(context.Background(), url)
		if err != nil {
			return err
		} else if authorization.Status != acme.StatusPending {
			continue
		}
		at := slices.IndexFunc(authorization.Challenges, func(c *acme.Challenge) bool { return c.Type == "http-01" })
		if at < 0 {
			return fmt.Errorf("the server offers no HTTP-01 challenge for %s", authorization.Identifier.Value)
		}
		if challenge := authorization.Challenges[at]; challenge.Status == acme.StatusPending {
			if _, err := client.Accept(context.Background(), challenge); err != nil {
				return err
			}
		}
	}
	return nil
})

var finalizeOrder = onOrder("finalize", acme.StatusReady, func(pass *homeostat.Pass, in request, client *client, order *acme.Order) error {
	key, err := loadKey(pass, in.KeySecret)
	if err != nil {
		return err
	}
	csr, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{DNSNames: in.Names}, key)
	if err != nil {
		return err
	}
	return client.finalize(order, csr)
})

// onOrder makes an action that runs only while the order still has this status.
func onOrder(name, status string, run func(*homeostat.Pass, request, *client, *acme.Order) error) homeostat.ActionFunc[request, struct{}] {
	return homeostat.ActionFunc[request, struct{}]{
		Name: name,
		Run: func(pass *homeostat.Pass, in request, _ homeostat.Invocation) (none struct{}, err error) {
			client, err := in.Account.login(pass)
			if err != nil {
				return none, err
			}
			order, err := client.GetOrder(context.Background(), in.Order.URL)
			if err != nil || order.Status != status {
				return none, err
			}
			return none, run(pass, in, client, order)
		},
	}
}
