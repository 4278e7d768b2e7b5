// What answers HTTP-01 challenges. An answer is the token and the account's thumbprint, so one server with no state
// can answer all of an account's, and nothing has to be put in place for an order.

package main

import (
	"fmt"
	"strings"

	"homeostat"
	"homeostat/kinds"
)

const challengePath = "/.well-known/acme-challenge/"

const nginxConfig = `daemon off;
error_log stderr;
pid nginx.pid;
events {}
http {
  access_log off;
  server_tokens off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server {
    listen 8080;
    location ~ ^/\.well-known/acme-challenge/([-_a-zA-Z0-9]+)$ { return 200 "$1.%s"; }
    location / { return 404; }
  }
}
`

func responderName(issuer *Issuer) string {
	return issuer.Name + "-responder"
}

func responder(issuer *Issuer, image, thumbprint string) []homeostat.Child {
	labels := object{"app.kubernetes.io/name": "acme-responder", "app.kubernetes.io/instance": issuer.Name}
	container := object{
		"name": "nginx", "image": image,
		"command":        []string{"nginx", "-e", "stderr", "-p", "/tmp", "-c", "/config/nginx.conf"},
		"readinessProbe": object{"httpGet": object{"port": 8080, "path": challengePath + "ready"}},
		"resources":      object{"requests": object{"cpu": "10m", "memory": "16Mi"}, "limits": object{"memory": "64Mi"}},
		"volumeMounts":   []object{{"name": "config", "mountPath": "/config"}, {"name": "tmp", "mountPath": "/tmp"}},
		"securityContext": object{
			"runAsNonRoot": true, "runAsUser": 65534, "readOnlyRootFilesystem": true, "allowPrivilegeEscalation": false,
			"capabilities": object{"drop": []string{"ALL"}}, "seccompProfile": object{"type": "RuntimeDefault"},
		},
	}
	// The file comes from the Pod's own annotation, so a new account key rolls the Pod.
	file := object{"path": "nginx.conf", "fieldRef": object{"apiVersion": "v1", "fieldPath": "metadata.annotations['nginx.conf']"}}
	template := object{
		"metadata": object{"labels": labels, "annotations": object{"nginx.conf": fmt.Sprintf(nginxConfig, thumbprint)}},
		"spec": object{
			"automountServiceAccountToken": false,
			"containers":                   []object{container},
			"volumes":                      []object{{"name": "config", "downwardAPI": object{"items": []object{file}}}, {"name": "tmp", "emptyDir": object{}}},
		},
	}
	deployment := object{"selector": object{"matchLabels": labels}, "template": template}
	service := object{"selector": labels, "ports": []object{{"name": "http", "port": 80, "targetPort": 8080}}}
	return []homeostat.Child{
		{Kind: kinds.Deployment, Name: responderName(issuer), Body: object{"spec": deployment}},
		{Kind: kinds.Service, Name: responderName(issuer), Body: object{"spec": service}},
	}
}

// ingress leads the challenges for a Certificate's names to the responder.
func ingress(certificate *Certificate, issuer *Issuer) homeostat.Child {
	backend := object{"service": object{"name": responderName(issuer), "port": object{"name": "http"}}}
	paths := []object{{"path": challengePath, "pathType": "Prefix", "backend": backend}}
	var rules []object
	for _, name := range certificate.names() {
		rules = append(rules, object{"host": name, "http": object{"paths": paths}})
	}
	spec := object{"ingressClassName": issuer.Spec.ACME.IngressClassName, "rules": rules}
	return homeostat.Child{Kind: kinds.Ingress, Name: certificate.Name + "-challenges", Body: object{"spec": spec}}
}

// selfCheck asks as the ACME server will. A challenge that fails there ends the order, and counts against its limits.
//
// A redirect that keeps the path is taken on trust. The server follows it to HTTPS whatever the certificate, and the host cannot.
func selfCheck(pass *homeostat.Pass, names []string, issuer *Issuer) error {
	const path = challengePath + "self-check"
	for _, name := range names {
		url := "http://" + name + path
		reply, err := pass.Probe(homeostat.Request{Exchange: homeostat.HTTP{URL: url}, Expect: []int{301, 302, 303, 307, 308}})
		isRedirected := reply.Code/100 == 3 && strings.HasSuffix(reply.Header("Location"), path)
		if err == nil && !isRedirected && (reply.Code != 200 || string(reply.Body) != "self-check."+issuer.Status.Thumbprint) {
			err = fmt.Errorf("something else answers, with the code %d", reply.Code)
		}
		if err != nil {
			return fmt.Errorf("%s must lead to the Service %s: %w", url, responderName(issuer), err)
		}
	}
	return nil
}
