// A short name for any data.

package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// Digest hashes the JSON of its arguments. Digests are stored, so its result must never change.
func Digest(parts ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(parts); err != nil {
		// A template can pass a value that has no JSON, such as NaN.
		fmt.Fprint(hash, parts...)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
