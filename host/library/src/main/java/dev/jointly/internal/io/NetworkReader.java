package dev.jointly.internal.io;

import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.AutoModelBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.text.Words;
import dev.jointly.model.NetworkBuilder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the {@code network} form of a model file. */
final class NetworkReader {
  private static final List<String> KEYS =
      List.of("family", "intercepts", "coefficients", "names", "graph", "beta", "variances");

  private final Node.Mapping form;

  /** The intercepts and variances that are lists or files, by key. */
  private final Map<String, Matrix> vectors = new LinkedHashMap<>();

  private NetworkReader(Node.Mapping form) {
    this.form = form;
    for (String key : List.of("intercepts", "variances")) {
      form.find(key)
          .filter(node -> !(node instanceof Node.Scalar))
          .ifPresent(node -> vectors.put(key, Matrix.read(node)));
    }
  }

  static Specification read(Node.Mapping form) {
    form.allow(KEYS);
    String family = form.get("family").choice("family", List.of("bernoulli", "poisson", "normal"));
    if (form.has("variances") && !family.equals("normal")) {
      throw form.get("variances").bad("a " + family + " network has no variances");
    }
    NetworkReader reader = new NetworkReader(form);
    return form.oneOf("coefficients", "graph").equals("graph")
        ? reader.fromGraph()
        : reader.fromMatrix();
  }

  private Specification fromMatrix() {
    if (form.has("beta")) {
      throw form.get("beta").bad("'beta' goes with 'graph', not with 'coefficients'");
    }
    Matrix matrix = Matrix.read(form.get("coefficients"));
    int size = matrix.rows().size();
    if (matrix.width() != size) {
      throw Places.bad(
          matrix.place(), "the coefficients must be square, but are " + matrix.describeShape());
    }
    List<String> names = names(size, List.of(matrix.columnNames(), matrix.rowNames()));
    Labels labels = new Labels(names, form.has("names"));
    int[] columns = Places.within(matrix.place(), () -> labels.ofRows(matrix.columnNames(), size));
    // Rows without names of their own are in the order of the columns.
    boolean unlabelled =
        matrix.rowNames().isEmpty()
            || (Cells.areCounters(matrix.rowNames())
                && Labels.permutation(matrix.rowNames(), names).isEmpty());
    int[] rows =
        unlabelled
            ? columns
            : Places.within(matrix.place(), () -> labels.ofRows(matrix.rowNames(), size));
    int[] predictors = matrix.columnNames().isEmpty() ? rows : columns;
    NetworkBuilder<Specification> builder = builder(size, names, labels);
    return Places.within(
        matrix.place(),
        () -> {
          for (int j = 0; j < size; j++) {
            Matrix.Row row = matrix.rows().get(j);
            for (int k = 0; k < row.columns().length; k++) {
              builder.slope(rows[j], predictors[row.columns()[k]], row.values()[k]);
            }
          }
          return builder.build();
        });
  }

  private Specification fromGraph() {
    Node.Mapping graph = form.get("graph").mapping();
    Path file = graph.file("style");
    List<String> known =
        vectorLabels()
            .filter(labels -> !labels.isEmpty())
            .findFirst()
            .orElse(form.find("names").map(Node::names).orElse(List.of()));
    Neighbours map = Neighbours.read(file, known);
    int[][] neighbours = map.lists();
    String style = graph.get("style").choice("style", List.of("binary", "row"));
    double beta = form.get("beta").number();
    List<String> names = names(neighbours.length, List.of());
    Labels labels = new Labels(names, form.has("names"));
    NetworkBuilder<Specification> builder = builder(neighbours.length, names, labels);
    int[] places = Places.within(file, () -> labels.ofRegions(map));
    for (int j = 0; j < neighbours.length; j++) {
      for (int k : neighbours[j]) {
        builder.slope(
            places[j], places[k], style.equals("row") ? beta / neighbours[j].length : beta);
      }
    }
    return builder.build();
  }

  /** The names that are given, or else the first labels that do more than count, or else none. */
  private List<String> names(int size, List<List<String>> matrixLabels) {
    if (!form.has("names")) {
      return Stream.concat(matrixLabels.stream(), vectorLabels())
          .filter(labels -> labels.size() == size && !Cells.areCounters(labels))
          .findFirst()
          .orElse(List.of());
    }
    List<String> names = form.get("names").names();
    if (names.size() != size) {
      throw form.get("names")
          .bad(Words.count(names.size(), "name") + " for " + Words.count(size, "variable"));
    }
    return names;
  }

  private Stream<List<String>> vectorLabels() {
    return vectors.values().stream().map(NetworkReader::labelsOf);
  }

  private static List<String> labelsOf(Matrix vector) {
    return vector.width() == 1 ? vector.rowNames() : vector.columnNames();
  }

  private NetworkBuilder<Specification> builder(int size, List<String> names, Labels labels) {
    String family = form.get("family").text();
    Vector intercepts = vector("intercept", size, labels);
    Optional<Vector> variances =
        family.equals("normal") ? Optional.of(vector("variance", size, labels)) : Optional.empty();
    NetworkBuilder<Specification> builder =
        Places.within(
            intercepts.source,
            () -> new AutoModelBuilder<>(intercepts.values, Function.identity()));
    if (!names.isEmpty()) {
      Places.within(form.find("names").orElse(form).place(), () -> builder.names(names));
    }
    return variances
        .map(each -> Places.within(each.source, () -> builder.normal(each.values)))
        .orElseGet(() -> family.equals("poisson") ? builder.poisson() : builder);
  }

  private record Vector(double[] values, Object source) {}

  /** A number for each variable, under the noun's plural. */
  private Vector vector(String noun, int size, Labels labels) {
    Node node = form.get(noun + "s");
    double[] each = new double[size];
    Matrix vector = vectors.get(noun + "s");
    if (vector == null) {
      Arrays.fill(each, node.number());
      return new Vector(each, node.place());
    }
    boolean isColumn = vector.width() == 1 && vector.rows().size() == size;
    if (!isColumn && (vector.rows().size() != 1 || vector.width() != size)) {
      throw Places.bad(
          vector.place(),
          "expected %s, but found %s".formatted(Words.count(size, noun), vector.describeShape()));
    }
    int[] places = Places.within(vector.place(), () -> labels.ofRows(labelsOf(vector), size));
    double[][] values = vector.dense();
    for (int i = 0; i < size; i++) {
      each[places[i]] = isColumn ? values[i][0] : values[0][i];
    }
    return new Vector(each, vector.place());
  }
}
