package link

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// maxLanguages is how many entries of a header are read. Browsers list their
// favourites first.
const maxLanguages = 16

// AcceptedLanguages returns the languages of an Accept-Language header, the most
// preferred first. It asks the library about each entry alone, because one that
// it does not know would void them all.
func AcceptedLanguages(header string) []language.Tag {
	const longestEntry = 64
	var tags []language.Tag
	weights := map[language.Tag]float32{}
	entries := strings.SplitN(header, ",", maxLanguages+1)
	for _, entry := range entries[:min(len(entries), maxLanguages)] {
		if len(entry) > longestEntry {
			continue
		}
		parsed, weight, err := language.ParseAcceptLanguage(entry)
		if err != nil || len(parsed) == 0 || !namesALanguage(parsed[0]) {
			continue
		}
		tags, weights[parsed[0]] = append(tags, parsed[0]), max(weights[parsed[0]], weight[0])
	}
	slices.SortStableFunc(tags, func(a, b language.Tag) int { return cmp.Compare(weights[b], weights[a]) })
	return tags
}

// namesALanguage rules out "*", which is parsed as "mul", and private tags.
func namesALanguage(tag language.Tag) bool {
	base, _, _ := tag.Raw()
	return base.String() != "und" && base.String() != "mul"
}

// LanguageCovers reports whether a rule's tag includes a visitor's. "zh" covers
// "zh-CN" but not the other way round, "zh-Hant" covers "zh-TW", whose script it
// is, and "es-419" covers the countries of Latin America.
func LanguageCovers(rule, visitor string) bool {
	wanted, err := language.All.Parse(rule)
	if err != nil {
		return false
	}
	given, err := language.All.Parse(visitor)
	if err != nil {
		return false
	}
	base, script, region := wanted.Raw()
	givenBase, givenScript, givenRegion := given.Raw()
	if givenScript == (language.Script{}) {
		givenScript, _ = given.Script()
	} else {
		givenRegion, _ = given.Region() // "zh-Hant" alone is as written in Taiwan
	}
	lacks := func(variant language.Variant) bool { return !slices.Contains(given.Variants(), variant) }
	return base == givenBase &&
		(script == language.Script{} || script == givenScript) &&
		(region == language.Region{} || region.Contains(givenRegion)) &&
		!slices.ContainsFunc(wanted.Variants(), lacks)
}
