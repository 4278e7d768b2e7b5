// The ACME client of x/crypto, with the few things that it lacks.

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/acme"

	"homeostat"
	"homeostat/hosthttp"
)

// These bound the search for an open order, which takes a request for each page and each order.
const mostPages, mostOrders = 50, 50

type account struct {
	Server string
	Secret string
}

type client struct {
	*acme.Client
	ordersURL string
}

func (a account) client(pass *homeostat.Pass) (*client, error) {
	key, err := loadKey(pass, a.Secret)
	if err != nil {
		return nil, err
	}
	// A bad nonce is the one 400 that comes here. After any other error the server may have acted, so the host retries.
	backoff := func(tries int, _ *http.Request, response *http.Response) time.Duration {
		if response.StatusCode == http.StatusBadRequest && tries <= 10 {
			return time.Millisecond
		}
		return 0
	}
	return &client{Client: &acme.Client{Key: key, DirectoryURL: a.Server, UserAgent: "homeostat-certificates", RetryBackoff: backoff}}, nil
}

func (a account) login(pass *homeostat.Pass) (*client, error) {
	client, err := a.client(pass)
	if err != nil {
		return nil, err
	}
	found, err := client.GetReg(context.Background(), "")
	if err != nil {
		return nil, err
	}
	client.KID, client.ordersURL = acme.KeyID(found.URI), found.OrdersURL
	return client, nil
}

// isRefusal is true where asking again would not help.
func isRefusal(err error) bool {
	problem, ok := errors.AsType[*acme.Error](err)
	return ok && slices.Contains([]int{401, 403, 404, 405, 410, 501}, problem.StatusCode)
}

// openOrder finds an order for just these names that has not been finalized.
// Let's Encrypt lists no orders, but gives such a one again to whoever orders the same.
func (c *client) openOrder(names []string) (*acme.Order, error) {
	urls, err := c.listOrders()
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	for _, url := range slices.Backward(urls[max(len(urls)-mostOrders, 0):]) {
		order, err := c.GetOrder(context.Background(), url)
		if isRefusal(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		slices.SortFunc(order.Identifiers, func(a, b acme.AuthzID) int { return strings.Compare(a.Value, b.Value) })
		isOpen := order.Status == acme.StatusPending || order.Status == acme.StatusReady
		if isOpen && slices.Equal(order.Identifiers, acme.DomainIDs(names...)) {
			return order, nil
		}
	}
	return nil, nil
}

func (c *client) listOrders() (urls []string, err error) {
	nextLink := regexp.MustCompile(`<([^>]+)>\s*;\s*rel="?next\b`)
	for url, pages := c.ordersURL, 0; url != "" && pages < mostPages; pages++ {
		// The library cannot list orders, but the request is the same as for one order.
		response, err := c.stopAt(url, func() (err error) { _, err = c.GetOrder(context.Background(), url); return })
		if err != nil {
			return nil, err
		}
		var page struct{ Orders []string }
		if err := json.NewDecoder(response.Body).Decode(&page); err != nil {
			return nil, fmt.Errorf("the list of orders cannot be read: %w", err)
		}
		urls, url = append(urls, page.Orders...), ""
		if link := nextLink.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ",")); link != nil {
			url = link[1]
		}
	}
	return urls, nil
}

// finalize does not wait for the certificate as the library would, since sleep counts against an action's time.
func (c *client) finalize(order *acme.Order, csr []byte) error {
	_, err := c.stopAt(order.FinalizeURL, func() (err error) {
		_, _, err = c.CreateCertFromOrder(context.Background(), order, csr, true)
		return
	})
	return err
}

// problemOf says why an order has failed. The challenge knows more than the order does.
func (c *client) problemOf(order *acme.Order) error {
	for _, url := range order.AuthzURLs {
		if authorization, err := c.GetAuthorization(context.Background(), url); err == nil {
			for _, challenge := range authorization.Challenges {
				if challenge.Error != nil {
					return fmt.Errorf("%s: %w", authorization.Identifier.Value, challenge.Error)
				}
			}
		}
	}
	if order.Error != nil {
		return order.Error
	}
	return errors.New("it is " + order.Status)
}

// stopAt runs a call of the library until the server has accepted its POST to url, and gives that response.
func (c *client) stopAt(url string, call func() error) (*http.Response, error) {
	stop := &stopper{url: url}
	c.HTTPClient = &http.Client{Transport: stop}
	defer func() { c.HTTPClient = nil }()
	if err := call(); stop.response == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s redirects elsewhere", url))
	}
	return stop.response, nil
}

type stopper struct {
	url      string
	response *http.Response
}

func (s *stopper) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := hosthttp.Transport{}.RoundTrip(request)
	if err == nil && request.Method == "POST" && request.URL.String() == s.url && response.StatusCode == http.StatusOK {
		s.response = response
		return nil, context.Canceled
	}
	return response, err
}
