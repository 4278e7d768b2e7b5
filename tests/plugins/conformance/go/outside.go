// The plugin that talks to the outside world.

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"homeostat"
	"homeostat/hosthttp"
	"homeostat/hostnet"
	"homeostat/kinds"
)

type errand struct {
	homeostat.Metadata `json:"metadata"`
	Data               struct{ Case, URL string } `json:"data"`

	needsOrder bool
}

type orderInput struct {
	URL string `json:"url"`
}

type orderResult struct {
	Key string `json:"key"`
}

var order = homeostat.ActionFunc[orderInput, orderResult]{Name: "order", Run: placeOrder}

func outside(greeting string, port uint16) homeostat.Plugin {
	loopback := []string{"127.0.0.1"}
	desire := func(pass *homeostat.Pass, parent *errand) ([]homeostat.Child, error) {
		return desireErrand(pass, parent, port)
	}
	return homeostat.Plugin{
		Name:    "conformance",
		Version: greeting,
		Controllers: []homeostat.AnyController{homeostat.Controller[errand]{
			Name: "errand", Parent: kinds.ConfigMap, Selector: "errand", Desire: desire, Reconcile: reconcileErrand,
			Owns: []homeostat.Owns{{Kind: kinds.Secret}},
		}},
		Probes: []homeostat.Endpoint{
			{Protocol: "http", To: loopback, Methods: []string{"GET"}},
			{Protocol: "tcp", To: loopback, Ports: []uint16{port}, Secrets: []string{"ca"}, TLS: &homeostat.TLS{CA: "ca"}},
		},
		Calls: []homeostat.Endpoint{{
			Protocol: "http", To: loopback, Methods: []string{"POST"}, Secrets: []string{"token"},
			Credentials: &homeostat.Credentials{Secret: "token", As: homeostat.Bearer()},
		}},
		Actions: []homeostat.AnyActionFunc{order},
		Metrics: []homeostat.Metric{{
			Name: "errands", Type: homeostat.GaugeMetric, Help: "Errands by case.",
			Labels: map[string][]string{"case": {"get", "post", "talk", "order"}},
		}},
	}
}

func desireErrand(pass *homeostat.Pass, parent *errand, port uint16) ([]homeostat.Child, error) {
	var report string
	var err error
	switch parent.Data.Case {
	case "get":
		report, err = ask(http.DefaultClient, "GET", parent.Data.URL, "")
	case "post":
		report, err = ask(http.DefaultClient, "POST", parent.Data.URL, "one")
	case "talk":
		report, err = talk(port)
	case "order":
		return desireOrder(pass, parent)
	}
	if err != nil {
		report = "error: " + err.Error()
	}
	body := object{"data": object{"report": []byte(report)}}
	return []homeostat.Child{{Kind: kinds.Secret, Name: parent.Name, Body: body}}, nil
}

func desireOrder(pass *homeostat.Pass, parent *errand) ([]homeostat.Child, error) {
	secret, err := homeostat.LoadGeneratedSecret(pass, parent.Name)
	if err != nil {
		return nil, err
	}
	result, found, err := order.Result(pass)
	var values map[string]string
	if found {
		values = map[string]string{"report": result.Key}
	}
	if parent.needsOrder = !secret.Fill(values); parent.needsOrder {
		return nil, err
	}
	return []homeostat.Child{secret.Child()}, err
}

func reconcileErrand(_ *homeostat.Pass, parent *errand, diff homeostat.Diff) (homeostat.Plan, error) {
	plan := diff.Converge()
	if parent.needsOrder {
		plan.Add(homeostat.Step{Action: order.With(orderInput{parent.Data.URL})})
	}
	plan.Metrics = []homeostat.MetricValue{{Name: "errands", Labels: map[string]string{"case": parent.Data.Case}, Value: 1}}
	return plan, nil
}

func placeOrder(_ *homeostat.Pass, input orderInput, invocation homeostat.Invocation) (orderResult, error) {
	response, body, err := send(http.DefaultClient, "POST", input.URL, "one", http.Header{"Idempotency-Key": {invocation.Key}})
	if err == nil && response.StatusCode != http.StatusOK {
		err = &homeostat.Failure{Reason: "Refused", Message: "the server said " + response.Status}
	}
	return orderResult{body}, err
}

func ask(client *http.Client, method, url, text string) (string, error) {
	response, body, err := send(client, method, url, text, http.Header{"X-Trial": {"1"}})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d %s %s", response.StatusCode, response.Header.Get("x-answer"), body), nil
}

func send(client *http.Client, method, url, text string, header http.Header) (*http.Response, string, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(text))
	if err != nil {
		return nil, "", err
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response, string(body), err
}

func talk(port uint16) (string, error) {
	conn, err := hostnet.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	plain, err := say(conn, "STARTTLS")
	if err != nil {
		return "", err
	}
	if err := hostnet.StartTLS(conn, homeostat.TLS{ServerName: "db.test"}); err != nil {
		return "", err
	}
	secure, err := say(conn, "ping")
	return plain + " " + secure, err
}

// say reads in a goroutine that starts before the line is written, as many drivers do.
func say(conn net.Conn, line string) (string, error) {
	var answer string
	started, done := make(chan struct{}), make(chan error, 1)
	go func() {
		close(started)
		var err error
		answer, err = bufio.NewReader(conn).ReadString('\n')
		done <- err
	}()
	<-started
	if _, err := fmt.Fprintln(conn, line); err != nil {
		return "", err
	}
	err := <-done
	return strings.TrimSuffix(answer, "\n"), err
}

// transports is a case of Go's own: clients whose transport a library has made.
func transports() object {
	attached := &http.Transport{}
	hosthttp.Attach(attached)
	report := object{}
	for name, transport := range map[string]*http.Transport{
		"cloned": http.DefaultTransport.(*http.Transport).Clone(), "attached": attached, "own": {},
	} {
		answer, err := ask(&http.Client{Transport: transport, Timeout: time.Minute}, "POST", "https://web.test/ask", "one")
		if err != nil {
			answer = err.Error()
		}
		report[name] = answer
	}
	return report
}
