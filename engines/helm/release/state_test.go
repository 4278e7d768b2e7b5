package release

import (
	"encoding/json"
	"testing"
)

func TestEveryMemberOfTheFirstFormatIsReadAndWrittenForEver(t *testing.T) {
	const stored = `{"v":1,"revision":2,"inputs":"a","pre":"upgrade","post":"install","stale":["u"],"deleting":true,` +
		`"recovering":true,"adoption":"begun","inherited":["b"],"now":"2023-11-14T22:13:20Z",` +
		`"random":{"draws":[{"call":"c","value":{"text":"certificate","key":"its key"},"renewAt":"2024-01-01T00:00:00Z"}]}}`
	var read state
	if err := json.Unmarshal([]byte(stored), &read); err != nil {
		t.Fatal(err)
	}
	if written, err := json.Marshal(read); string(written) != stored {
		t.Errorf("it is written as %s, %v", written, err)
	}
}
