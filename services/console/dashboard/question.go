package dashboard

import (
	"net/http"

	"github.com/hopline/hopline/services/internal/problem"
)

// confirmed reports whether the person has agreed to what ask put to them.
func (r *request) confirmed() bool { return r.checked("confirmed") }

// ask answers an action with a question, where only the server can tell that it
// needs one. On a yes, static/forms.js sends the form again as confirmed.
func (r *request) ask(question, yes string) error {
	if !r.scripted() {
		return problem.New(problem.Conflict, "confirmation_needed", "{question}", question)
	}
	return r.sendJSON(http.StatusOK, map[string]string{"question": question, "yes": yes})
}
