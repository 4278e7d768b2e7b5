// Hooks: their order, and that each runs once for each revision.

package tests

import (
	"errors"
	"fmt"
	"testing"

	"homeostat"
	"homeostat/kinds"
)

// finish completes the one Job that is running, which must be this one.
func (s shop) finish(name string) {
	s.t.Helper()
	var running []string
	for _, job := range s.names(kinds.Job) {
		if !homeostat.ReadinessOf(s.Object(kinds.Job, job)).Ready {
			running = append(running, job)
		}
	}
	equal(s.t, running, []string{name})
	s.MakeReady(kinds.Job, name)
	s.Settle()
}

func installed(t *testing.T) shop {
	s := ledger(t, "tls: false")
	equal(t, s.names(kinds.Deployment), []string(nil))
	s.finish("shop-alter")
	equal(t, s.names(kinds.Deployment), []string{"shop"})
	s.finish("shop-announce")
	return s
}

func (s shop) image() string {
	return s.Object(kinds.Deployment, "shop").Objects("spec", "template", "spec", "containers")[0].Text("image")
}

func TestHooksRunAroundAnInstallAndNotAgainAtRest(t *testing.T) {
	s := installed(t)
	equal(t, s.names(kinds.Job), []string{"shop-alter"})
	equal(t, s.names(kinds.Pod), []string(nil))
	s.assertRest()
	s.Remove(kinds.Job, "shop-alter")
	s.Remove(kinds.Deployment, "shop")
	s.Settle()
	equal(t, s.names(kinds.Job), []string(nil))
	s.MakeReady(kinds.Deployment, "shop")
	s.Settle()
	equal(t, s.Condition("Ready").Status, homeostat.True)
}

func TestAnUpgradeWaitsForItsHooksInTheOrderOfTheirWeights(t *testing.T) {
	s := installed(t)
	s.change("{tls: false, image: 'ledger:2'}")
	s.finish("shop-backup")
	equal(t, s.image(), "ledger:1")
	equal(t, s.Object(kinds.Job, "shop-alter").Objects("spec", "template", "spec", "containers")[0].Get("args"), []any{"--revision=2"})
	s.finish("shop-alter")
	equal(t, s.image(), "ledger:2")
	equal(t, s.names(kinds.Job), []string{"shop-alter", "shop-backup"})
	s.assertRest()
}

func TestAFailedHookHoldsTheReleaseUntilItIsDeletedOrTheValuesChange(t *testing.T) {
	s := ledger(t, "tls: false")
	fail := func() {
		s.Object(kinds.Job, "shop-alter").Set([]any{object{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}}, "status", "conditions")
		s.Settle()
		equal(t, s.Condition("Ready").Reason, "HookFailed")
		says(t, errors.New(s.Condition("Ready").Message), "The pre-install hook Job shop-alter has failed: BackoffLimitExceeded")
		equal(t, s.names(kinds.Deployment), []string(nil))
		s.assertRest()
	}
	fail()
	s.Remove(kinds.Job, "shop-alter")
	s.Settle()
	equal(t, s.Condition("Ready").Reason, "Progressing")
	fail()
	s.change("{tls: false, image: 'ledger:2'}")
	s.finish("shop-alter")
	s.finish("shop-announce")
	equal(t, s.image(), "ledger:2")
}

func TestAHookThatIsAddedLaterSeesAnUpgrade(t *testing.T) {
	s := newShop(t, secretWith("a: b"), "{}")
	s.Settle()
	s.Files["chart/values.yaml"] = []byte("{hooks: true, image: ledger}")
	s.Files["chart/templates/hooks.yaml"] = fromFolder("../testdata/ledger").Files["chart/templates/hooks.yaml"]
	s.Settle()
	s.finish("shop-backup")
	s.finish("shop-alter")
	equal(t, s.names(kinds.Job), []string{"shop-alter", "shop-backup"})
}

func TestDeleteHooksRunAroundTheRemoval(t *testing.T) {
	s := installed(t)
	s.Phase = homeostat.Deleting
	equal(t, s.Settle().Finished, false)
	equal(t, s.names(kinds.Deployment), []string{"shop"})
	s.finish("shop-backup")
	equal(t, s.names(kinds.Deployment), []string(nil))
	equal(t, s.Settle().Finished, false)
	s.finish("shop-announce")
	equal(t, s.Settle().Finished, true)
}

func TestAReleaseThatWasNeverInstalledGoesAtOnce(t *testing.T) {
	s := ledger(t, "tls: false")
	s.Phase = homeostat.Deleting
	equal(t, must(s.Pass()).Finished, true)
}

// hookOf is a document of a template, whose object has the name of the release.
func hookOf(kind, events, body string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata:\n  name: shop\n  annotations:\n    helm.sh/hook: %s\n%s\n", kind, events, body)
}

func TestAHookWithValuesStaysWhenTheChartStopsRenderingIt(t *testing.T) {
	for _, condition := range []string{`.Release.IsInstall`, `not (lookup "v1" "Secret" .Release.Namespace "shop")`} {
		secret := hookOf("Secret", "pre-install", "stringData: {key: {{ randAlphaNum 16 | quote }} }")
		s := newShop(t, withTemplate("{{ if "+condition+" }}\n"+secret+"{{ end }}"), "{}")
		s.Settle()
		key := s.secret("shop")["key"]
		equal(t, len(key), 16)
		s.change("{any: change}")
		equal(t, s.secret("shop")["key"], key)
		equal(t, s.Condition("Ready").Status, homeostat.True)
		s.assertRest()
	}
}

func TestAHookThatLooksItselfUpHandsItsValuesToItsSuccessor(t *testing.T) {
	const data = `data:
  key: {{ dig "data" "key" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" .Release.Namespace "shop") | quote }}
  revision: {{ .Release.Revision | toString | b64enc }}`
	for _, events := range []string{"pre-install,pre-upgrade", "post-install,post-upgrade"} {
		s := newShop(t, withTemplate(hookOf("Secret", events, data)), "{}")
		s.Settle()
		s.Object(kinds.Secret, "shop").Set("bWluZQ==", "data", "key")
		for _, revision := range []string{"2", "3"} {
			s.change("any: " + revision)
			equal(t, s.secret("shop"), map[string]string{"key": "mine", "revision": revision})
			s.assertRest()
		}
	}
}

func TestAHookThatHoldsDataOutlivesItsParentUnlessItsPolicyDeletesIt(t *testing.T) {
	for policy, goesWithParent := range map[string]bool{"before-hook-creation": false, "hook-succeeded": true} {
		s := newShop(t, withTemplate(hookOf("PersistentVolumeClaim", "pre-install", "    helm.sh/hook-delete-policy: "+policy)), "{}")
		s.Settle()
		equal(t, s.Object(kinds.PersistentVolumeClaim, "shop").Get("metadata", "ownerReferences") != nil, goesWithParent)
	}
}

func TestThePolicyKeepCountsOnTheChildInTheClusterToo(t *testing.T) {
	s := newShop(t, withTemplate("{{ range .Values.names }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ . }} }\n{{ end }}"), "names: [a, b]")
	s.Settle()
	s.Object(kinds.ConfigMap, "a").Set("keep", "metadata", "annotations", "helm.sh/resource-policy")
	s.Settle()
	s.change("names: []")
	equal(t, s.names(kinds.ConfigMap), []string{"a"})
}
