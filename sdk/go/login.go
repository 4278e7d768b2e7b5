// Logins: credentials for which the host gets a token, or signs the request.

package homeostat

// OAuth2 describes an [OAuth2Login].
type OAuth2 struct {
	TokenURL string   `json:"tokenUrl"`
	Scopes   []string `json:"scopes,omitempty"`
	// InBody sends the client's ID and secret as parameters, and not by basic authentication.
	InBody bool `json:"inBody,omitempty"`
	// ClientID makes a ServiceAccount's token this client's assertion. Without it, that token is exchanged.
	ClientID string `json:"clientId,omitempty"`
	// Parameters, such as audience, are added to the token request.
	Parameters map[string]string `json:"parameters,omitempty"`
	// CA is a Secret whose ca.crt vouches for the token's server, in place of the system's authorities.
	CA string `json:"ca,omitempty"`
}

// OAuth2Login presents a token that the host gets with the Secret's client_id and client_secret,
// or with the ServiceAccount's token.
func OAuth2Login(login OAuth2) Presentation {
	return Presentation{Object{"oauth2": login}}
}

// AWS describes an [AWSLogin].
type AWS struct {
	// Region and Service default to those in the client's own signature.
	Region  string `json:"region,omitempty"`
	Service string `json:"service,omitempty"`
	// RoleARN is the role that a ServiceAccount assumes, at STSURL if that is given.
	RoleARN string `json:"roleArn,omitempty"`
	STSURL  string `json:"stsUrl,omitempty"`
}

// AWSLogin has the host sign with Signature Version 4, with the Secret's keys or with those of the role.
func AWSLogin(login AWS) Presentation {
	return Presentation{Object{"aws": login}}
}
