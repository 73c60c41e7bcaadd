package useragent

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// readCorpus decodes a YAML or JSON file of the public test data.
func readCorpus(t *testing.T, name string, into any) {
	t.Helper()
	dir := os.Getenv("HOPLINE_CORPUS")
	if dir == "" {
		t.Skip("HOPLINE_CORPUS does not name the folder of public test data")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	if err := decode(name, data, into); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
}

func decode(name string, data []byte, into any) error {
	if filepath.Ext(name) == ".json" {
		return json.Unmarshal(data, into)
	}
	return yaml.Unmarshal(data, into)
}

// labelled maps each distinct header to the product that sends it.
type labelled map[string]string

func (l labelled) addProducts(t *testing.T, name string) labelled {
	var products map[string][]string
	readCorpus(t, name, &products)
	for product, headers := range products {
		for _, header := range headers {
			l[header] = max(l[header], product)
		}
	}
	return l
}

func corpusBots(t *testing.T) labelled {
	var entries []struct {
		Pattern   string
		Instances []string
	}
	readCorpus(t, "crawler-user-agents/crawler-user-agents.json", &entries)
	bots := labelled{}
	for _, e := range entries {
		for _, header := range e.Instances {
			bots[header] = e.Pattern
		}
	}
	return bots.addProducts(t, "isbot/crawlers.yml")
}

// heldOut picks a third of the products. HOPLINE_SHOW_MISSES never prints their
// headers, so that their figure shows whether a new rule is a general one.
func heldOut(product string) bool { return crc32.ChecksumIEEE([]byte(product))%3 == 0 }

// botShare returns the percentage of headers that are called bots.
func botShare(t *testing.T, headers labelled, areBots bool) float64 {
	var called, total, heldCalled, heldTotal float64
	for header, product := range headers {
		reason := parse(header).BotReason
		var bot float64
		if reason != "" {
			bot = 1
		}
		called, total = called+bot, total+1
		if heldOut(product) {
			heldCalled, heldTotal = heldCalled+bot, heldTotal+1
		} else if (reason != "") != areBots && os.Getenv("HOPLINE_SHOW_MISSES") != "" {
			t.Logf("%.30s: %q: %s", product, reason, header)
		}
	}
	t.Logf("called bots: %.0f of %.0f (%.2f%%); held out: %.0f of %.0f (%.2f%%)",
		called, total, 100*called/total, heldCalled, heldTotal, 100*heldCalled/heldTotal)
	return 100 * called / total
}

func TestCorpusBotsAreRecognised(t *testing.T) {
	if share := botShare(t, corpusBots(t), true); share < 97.5 {
		t.Errorf("recognised %.2f%% of bots, want at least 97.5%%", share)
	}
}

func TestCorpusBrowsersArePeople(t *testing.T) {
	browsers := labelled{}.addProducts(t, "isbot/browsers.yml")
	botShare(t, browsers, false)

	// The file ends with sections of leftovers that its authors let through,
	// among them crawlers and SQL injection probes. The rest is named browsers.
	maps.DeleteFunc(browsers, func(_, product string) bool { return strings.HasPrefix(product, "ZZZ ") })

	// They also let through systems' own clients, which show nobody a page.
	maps.DeleteFunc(browsers, func(header, _ string) bool {
		return strings.HasPrefix(header, "Dalvik/") || strings.HasPrefix(header, "NetworkingExtension/") ||
			strings.Contains(header, "OneOutlook/")
	})
	if share := botShare(t, browsers, false); share > 0.5 {
		t.Errorf("called %.2f%% of browsers bots, want at most 0.5%%", share)
	}
}
