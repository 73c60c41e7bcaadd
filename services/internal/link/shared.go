package link

// SharedPrefix starts a link's name in Redis, which goes on with its domain's id, a
// colon and the code of its Key. The number changes with what an entry holds, or
// during an upgrade older nodes would hand newer ones links without their new fields.
const SharedPrefix = "link2:"
