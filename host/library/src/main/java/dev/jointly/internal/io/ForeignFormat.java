package dev.jointly.internal.io;

import dev.jointly.internal.files.InputFile;
import dev.jointly.internal.files.Places;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A format of other programs' graphical models, which is not read but is worth naming.
 *
 * @param opening a regular expression for the start of one of its first lines
 */
record ForeignFormat(String name, String opening, List<String> extensions) {
  private static final int HEAD = 1 << 14;
  private static final List<ForeignFormat> ALL =
      List.of(
          new ForeignFormat("XMLBIF", "(<.*)?<(!DOCTYPE +)?BIF\\b", List.of("xmlbif", "bifxml")),
          new ForeignFormat("GeNIe's XDSL", "(<.*)?<smile\\b", List.of("xdsl")),
          new ForeignFormat("MSBNx's XBN", "(<.*)?<ANALYSISNOTEBOOK\\b", List.of("xbn")),
          new ForeignFormat("ProbModelXML", "(<.*)?<ProbModelXML\\b", List.of("pgmx")),
          new ForeignFormat("Microsoft's DSC", "belief +network\\b", List.of("dsc")),
          new ForeignFormat("BIF", "network\\s[^:{]*+\\{", List.of("bif")),
          new ForeignFormat("Hugin's NET", "net\\s*+\\{", List.of("net", "hugin", "oobn")),
          new ForeignFormat("GeNIe's DSL", "net +\\w++\\s*+\\{", List.of("dsl")),
          new ForeignFormat("Netica's DNET", "bnet +\\w++\\s*+\\{", List.of("dne", "dnet")),
          new ForeignFormat("O3PRM", "type +\\w++ +(labels|int|real)\\b", List.of("o3prm")));

  /** Refuses a file that is in one of the formats, by its text or else by its name. */
  static void refuse(Path file, String text) {
    String head = text.substring(0, Math.min(text.length(), HEAD));
    Optional<ForeignFormat> format =
        ALL.stream()
            .filter(each -> Pattern.compile("(?m)^[ \\t]*+" + each.opening).matcher(head).find())
            .findFirst()
            .or(() ->
                ALL.stream()
                    .filter(each -> each.extensions.contains(InputFile.extension(file)))
                    .findFirst());
    if (format.isPresent()) {
      throw Places.bad(
          file,
          "this is a network in %s format, which is not read; convert it to UAI, as pyAgrum's saveBN and pgmpy's UAIWriter do"
              .formatted(format.get().name));
    }
  }
}
