package dev.jointly.cli;

import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Answers {@code completion}. */
final class CompletionCommand {
  private static final List<String> SHELLS = List.of("bash", "zsh");

  private CompletionCommand() {}

  static Reply run(List<String> shells) {
    for (String shell : shells) {
      if (!SHELLS.contains(shell)) {
        throw Words.unknown("shell", shell, SHELLS);
      }
    }
    CommandSpec root = Syntax.overview();
    for (Command command : Command.values()) {
      List<String> words = List.of(command.word().split(" "));
      CommandSpec parent = root;
      if (words.size() > 1) {
        String group = words.getFirst();
        if (!root.subcommands().containsKey(group)) {
          root.addSubcommand(group, CommandSpec.create().name(group));
        }
        parent = Objects.requireNonNull(root.subcommands().get(group)).getCommandSpec();
      }
      parent.addSubcommand(words.getLast(), command.spec().name(words.getLast()));
    }
    String script = AutoComplete.bash("jointly", new CommandLine(root));
    return new Reply(Status.DONE, out -> out.print(script), json -> json.put("script", script));
  }
}
