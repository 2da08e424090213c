# Reads help texts in GLib's layout, each after a line "@COMMAND name", and then a template.
# In the template, @SYNOPSIS@, @DESCRIPTION@, @OPTIONS@ and @NOTES@ stand for the parts of the
# first text, and @COMMANDS@ for all the others.

function escape(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/\342\200\246|\?\]/, "...]", text)
  sub(/\]\]/, "]", text)
  return text ~ /^[.']/ ? "\\&" text : text
}

function add(part, text) {
  parts[command == "" ? part : "@COMMANDS@"] = parts[command == "" ? part : "@COMMANDS@"] text "\n"
}

function add_usage(line, program) {
  program = $1
  sub(/^ *[^ ]+ +/, "", line)
  sub(/\[OPTION[^ ]* */, "", line)
  sub(/ +$/, "", line)
  if (command != "" && index(line, command) == 1)
    line = substr(line, length(command) + 2)
  add("@SYNOPSIS@", ".B " escape(command == "" ? program : program " " command))
  add("@SYNOPSIS@", (line ~ /^[a-z]+\|/ ? "" : "[\\fIOPTION\\fR...] ") escape(line))
  if (command != "")
    add("", ".PP")
}

# An option that means the same as in the main command is only named.
function add_option(line, spelling, meaning) {
  sub(/^ +/, "", line)
  spelling = meaning = line
  sub(/  .*/, "", spelling)
  meaning = substr(line, length(spelling) + 1)
  sub(/^ +/, "", meaning)
  if (command == "")
    main_meanings[spelling] = meaning
  else if (main_meanings[spelling] == meaning) {
    sub(/^-., /, "", spelling)
    sub(/=.*/, "", spelling)
    shared = shared (shared == "" ? "" : ",\n") "\\%\\fB" escape(spelling) "\\fR"
    return
  }
  spelling = escape(spelling)
  sub(/=/, "\\fR=\\fI", spelling)
  add("@OPTIONS@", ".TP\n\\fB" spelling "\\fR\n" escape(meaning))
}

function end_options() {
  if (shared != "")
    add("", ".PP\nAs under OPTIONS:\n" shared ".")
  add("@NOTES@", ".PP")
  shared = ""
  place = "notes"
}

# Indented lines are tables and examples.
function add_prose(part, line) {
  add(part, line ~ /^ / ? ".nf\n" escape(line) "\n.fi" : escape(line))
}

FILENAME != ARGV[ARGC - 1] {
  if ($1 == "@COMMAND") {
    if (place == "options")
      end_options()
    command = substr($0, length("@COMMAND ") + 1)
    if (command != "")
      add("", ".SS \"" escape(command) "\"")
    place = "usage"
  } else if (place == "usage") {
    if ($0 != "Usage:") {
      add_usage($0)
      place = "summary"
    }
  } else if ($0 ~ /^([A-Za-z]+ )?Options:$/)
    place = "options"
  else if (place == "options" && $0 == "")
    end_options()
  else if (place == "options")
    add_option($0)
  else if ($0 != "" && $0 !~ /^Commands.*: analyze,/)
    add_prose(place == "summary" ? "@DESCRIPTION@" : "@NOTES@", $0)
  next
}

/^@[A-Z]+@$/ {
  text = parts[$0]
  gsub(/\.PP\n\.SS/, ".SS", text)
  gsub(/\.fi\n\.nf\n/, "", text)
  sub(/\.PP\n$/, "", text)
  sub(/^(\.PP\n)+/, "", text)
  sub(/^Exit status:\n/, "", text)
  printf "%s", text
  next
}

{
  gsub(/@VERSION@/, version)
  print
}
