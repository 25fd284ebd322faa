package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.files.InputFile;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the UAI competition format: {@code MARKOV} and {@code BAYES} models, and evidence. */
public final class UaiFile {
  private UaiFile() {}

  /** Reads a model with its evidence. */
  public static FactorProduct read(Path file, Path evidence) {
    FactorProduct model = parse(file, TextFile.read(file));
    Given observed = EvidenceFile.read(evidence, model.variables());
    return new FactorProduct(model.variables(), model.factors(), observed);
  }

  /** Whether a file's name or its first word says that it is a UAI model. */
  static boolean isUai(Path file, String text) {
    return InputFile.extension(file).equals("uai") || holdsLogs(file) || hasKind(file, text);
  }

  static FactorProduct parse(Path file, String text) {
    if (!hasKind(file, text)) {
      ForeignFormat.refuse(file, text);
    }
    Tokens tokens = Tokens.withComments(file, text);
    UaiTables written = tokens.parse(() -> tables(tokens, holdsLogs(file)));
    List<Factor> factors = Places.within(file, () -> written.inStandardOrder(text));
    Variables variables = Variables.numbered(written.levels(), Integer::toString);
    return new FactorProduct(variables, factors, Given.none(variables));
  }

  /** Only the name tells toulbar2's LG format, whose entries are natural logs. */
  private static boolean holdsLogs(Path file) {
    return InputFile.extension(file).equals("lg");
  }

  private static boolean hasKind(Path file, String text) {
    Tokens tokens = Tokens.withComments(file, text);
    return tokens.hasNext() && isKind(tokens.next("the kind"));
  }

  private static boolean isKind(String word) {
    return word.equalsIgnoreCase("MARKOV") || word.equalsIgnoreCase("BAYES");
  }

  private static UaiTables tables(Tokens tokens, boolean holdsLogs) {
    String kind = tokens.next("the word MARKOV or BAYES");
    if (!isKind(kind)) {
      throw new BadInputException(
          "a UAI model begins with MARKOV or BAYES, not " + Words.quote(kind));
    }
    boolean bayes = kind.equalsIgnoreCase("BAYES");
    int[] levels = new int[tokens.count("variables")];
    for (int v = 0; v < levels.length; v++) {
      levels[v] = tokens.whole("a variable's number of levels", 1, Levels.MAX_COUNT);
    }
    int[][] scopes = new int[tokens.count("tables")][];
    int[] latestTable = new int[levels.length];
    List<String> notes = new ArrayList<>();
    for (int t = 0; t < scopes.length; t++) {
      scopes[t] = new int[tokens.count("variables of a table")];
      for (int axis = 0; axis < scopes[t].length; axis++) {
        int v = tokens.whole("a table's variable", 0, levels.length - 1);
        if (latestTable[v] == t + 1) {
          throw new BadInputException("table " + (t + 1) + " lists variable " + v + " twice");
        }
        latestTable[v] = t + 1;
        scopes[t][axis] = v;
      }
      if (bayes) {
        notes.add(tokens.comment());
      }
    }
    List<Factor> factors = new ArrayList<>();
    for (int[] scope : scopes) {
      String table = "table " + (factors.size() + 1) + " of " + scopes.length;
      double[] logs = new double[tokens.count("entries of " + table)];
      if (logs.length != Tables.cells(scope, levels)) {
        throw new BadInputException(
            "%s declares %s entries, but its variables have %s states"
                .formatted(table, logs.length, Words.number(Tables.cells(scope, levels))));
      }
      if (!bayes) {
        notes.add(tokens.comment());
      }
      String end = "the end of " + table;
      for (int cell = 0; cell < logs.length; cell++) {
        logs[cell] = holdsLogs ? logEntry(tokens.next(end)) : Numbers.log(tokens.next(end));
      }
      factors.add(new Factor(scope, logs));
    }
    tokens.requireEnd("the last table");
    return new UaiTables(bayes, levels, List.copyOf(factors), notes, tokens.comments());
  }

  private static double logEntry(String word) {
    double log = Numbers.parseOrInfinity(word);
    if (log == Double.POSITIVE_INFINITY) {
      throw new BadInputException(Words.quote(word) + " cannot be the log of an entry");
    }
    return log;
  }
}
