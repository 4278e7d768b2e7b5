// Hooks: their order, and that each runs once for each revision.

package tests

import (
	"errors"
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
