// The contract's exports: describe, desire, reconcile, admit, convert and act.

package homeostat

import (
	"errors"
	"unsafe"
)

// What the exports return the addresses of.
var (
	description variant[span]
	verdict     variant[wireFailure]
)

// halfway is this instance's one pass, once desire has run.
var halfway *desired

// running is this instance's one pass or action.
var running *Pass

func currentPass() *Pass {
	return running
}

var errNoExport = errors.New("the plugin never calls homeostat.Export. Call it from an init function: main does not run")

//go:wasmexport homeostat:plugin/reconciler@1.0.0#describe
func exportDescribe() unsafe.Pointer {
	failure := attempt(func() error {
		if exported == nil {
			return errNoExport
		}
		plugin, err := exported.load(realHost{}.config)
		if err != nil {
			return err
		}
		manifest, err := plugin.Manifest()
		description = variant[span]{0, lowerText(encode(manifest))}
		return err
	})
	if failure != nil {
		description = variant[span]{1, lowerText(failure.Message)}
	}
	return unsafe.Pointer(&description)
}

//go:wasmexport homeostat:plugin/reconciler@1.0.0#desire
func exportDesire(controller, controllerLen, parent, parentLen, phase, _, _, _ uint32) unsafe.Pointer {
	name := liftText(span{controller, controllerLen})
	running = &Pass{
		host:       realHost{},
		phase:      [...]Phase{Active, Deleting, Deselected}[phase],
		parentJSON: liftText(span{parent, parentLen}),
	}
	return answer(func() (err error) {
		if halfway, err = desire(exported, name, running); err == nil {
			conclude(0, func() span { return lowerList(each(halfway.children, lowerChild)) })
		}
		return err
	})
}

// exportReconcile is given the same context as exportDesire was.
//
//go:wasmexport homeostat:plugin/reconciler@1.0.0#reconcile
func exportReconcile(_, _, _, _, _, _, _, _, diff, diffLen uint32) unsafe.Pointer {
	return answer(func() error {
		if halfway == nil {
			return errors.New("the host called reconcile before desire")
		}
		plan, err := halfway.reconcile(liftDiff(span{diff, diffLen}))
		if err == nil {
			conclude(0, func() wirePlan { return lowerPlan(plan) })
		}
		return err
	})
}

//go:wasmexport homeostat:plugin/admission@1.0.0#admit
func exportAdmit(webhook, webhookLen, request, requestLen uint32) unsafe.Pointer {
	name, text := liftTexts(span{webhook, webhookLen}, span{request, requestLen})
	return answer(func() error {
		plugin, err := exported.load(realHost{}.config)
		if err != nil {
			return err
		}
		// The host refuses a webhook's requests, and says why.
		running = &Pass{host: realHost{}}
		result, err := plugin.admit(realHost{}, name, parse(text))
		if err == nil {
			conclude(0, func() wireVerdict { return lowerVerdict(result) })
		}
		return err
	})
}

//go:wasmexport homeostat:plugin/conversion@1.0.0#convert
func exportConvert(body, bodyLen, apiVersion, apiVersionLen uint32) unsafe.Pointer {
	text, wanted := liftTexts(span{body, bodyLen}, span{apiVersion, apiVersionLen})
	return answer(func() error {
		plugin, err := exported.load(realHost{}.config)
		if err != nil {
			return err
		}
		object, err := plugin.convert(parse(text), wanted)
		if err == nil {
			conclude(0, func() span { return lowerText(encode(object)) })
		}
		return err
	})
}

//go:wasmexport homeostat:plugin/actions@1.0.0#act
func exportAct(action, actionLen, context, contextLen uint32) unsafe.Pointer {
	name, text := liftTexts(span{action, actionLen}, span{context, contextLen})
	return answer(func() error {
		plugin, err := exported.load(realHost{}.config)
		if err != nil {
			return err
		}
		context := parse(text)
		running = newActionPass(realHost{}, context)
		result, err := plugin.act(running, name, context)
		if err == nil {
			conclude(0, func() span { return lowerText(encode(result)) })
		}
		return err
	})
}

// liftTexts also lets go of the last answer, since one instance converts many objects.
func liftTexts(first, second span) (string, string) {
	defer cross()()
	return liftText(first), liftText(second)
}

func liftDiff(diff span) []*Change {
	defer cross()()
	return each(liftList[wireChange](diff), liftChange)
}

// answer returns the verdict that run has left, or else its failure.
func answer(run func() error) unsafe.Pointer {
	if failure := attempt(run); failure != nil {
		conclude(1, func() wireFailure { return lowerFailure(failure) })
	}
	return unsafe.Pointer(&verdict)
}

// conclude sets the verdict, while no goroutine that is left over can let go of what it points to.
func conclude[Case any](tag uint8, lower func() Case) {
	crossing.Lock()
	defer crossing.Unlock()
	verdict = newVariant[wireFailure](tag, lower())
}
