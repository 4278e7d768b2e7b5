// The plural of a kind, which names its CRD. So a result must never change.

package graph

import "strings"

// plural agrees with kro for the endings that kinds usually have. kro's library for this, flect, fills megabytes of
// tables as it is initialised, which every pass would pay for.
func plural(kind string) string {
	// The first ending that fits counts.
	const endings = "child:children person:people alias:aliases index:indices quota:quotas agenda:agendas ysis:yses " +
		"ata:ata ia:ia da:da lf:lves fe:ves " +
		"ay:ays ey:eys oy:oys uy:uys y:ies io:ios lo:los to:tos oo:oos o:oes " +
		"us:uses ss:sses s:s ch:ches sh:shes trix:trices x:xes"
	name := strings.ToLower(kind)
	for rule := range strings.FieldsSeq(endings) {
		singular, plural, _ := strings.Cut(rule, ":")
		if stem, fits := strings.CutSuffix(name, singular); fits {
			return stem + plural
		}
	}
	return name + "s"
}
