package dev.jointly.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.Fuzz;
import dev.jointly.Model;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** UAI, evidence, GAL, .npy and model files: written at random, read back, and then damaged. */
class FilesFuzzTest extends FileTestBase {
  private static final String DAMAGE = " \n0129-.ex";

  private static String spaced(RandomGenerator random, List<?> words) {
    return words.stream()
        .map(word -> word + Fuzz.pick(random, " ", "\n", "\r\n", "\t", "  \n\n"))
        .collect(Collectors.joining());
  }

  /** The numbers that a model's file must hold. */
  private static List<Double> numbers(FactorProduct model) {
    List<Double> numbers = new ArrayList<>(List.of((double) model.variables().size()));
    IntStream.of(model.variables().levels()).asDoubleStream().forEach(numbers::add);
    numbers.add((double) model.factors().size());
    for (Factor factor : model.factors()) {
      numbers.add((double) factor.variables().length);
      IntStream.of(factor.variables()).asDoubleStream().forEach(numbers::add);
    }
    for (Factor factor : model.factors()) {
      numbers.add((double) factor.logValues().length);
      DoubleStream.of(factor.logValues()).map(Math::exp).forEach(numbers::add);
    }
    return numbers;
  }

  private static void assertHolds(String text, FactorProduct model) {
    assertThat(numbers(model))
        .as(text)
        .usingElementComparator(
            (a, b) -> a.equals(b) || Math.abs(a - b) <= 1e-12 * Math.abs(a) + 1e-300 ? 0 : 1)
        .isEqualTo(Stream.of(text.strip().split("\\s+", -1)).skip(1).map(Double::valueOf).toList());
  }

  @Test
  void aUaiModelHoldsJustTheNumbersOfItsFile() {
    Fuzz.trials(
        1000,
        random -> {
          int[] levels = random.ints(random.nextInt(1, 5), 1, 4).toArray();
          List<Factor> factors = new ArrayList<>();
          for (int t = random.nextInt(4); t > 0; t--) {
            int[] scope = random.ints(random.nextInt(4), 0, levels.length).distinct().toArray();
            int cells = IntStream.of(scope).map(v -> levels[v]).reduce(1, (a, b) -> a * b);
            factors.add(
                new Factor(
                    scope, random.ints(cells, 0, 9).mapToDouble(n -> Math.log(n / 8.0)).toArray()));
          }
          Variables variables = Variables.numbered(levels, Integer::toString);
          String text =
              "MARKOV "
                  + spaced(
                      random,
                      numbers(new FactorProduct(variables, factors, Given.none(variables))).stream()
                          .map(Words::number)
                          .toList());
          assertHolds(text, UaiFile.parse(folder, text));
          String damaged = Fuzz.damaged(text, DAMAGE, random);
          Fuzz.unlessRefused(() -> UaiFile.parse(folder, damaged))
              .ifPresent(read -> assertHolds(damaged, read));
        });
  }

  @Test
  void evidenceIsThePairsThatEndItsFileInEitherLayout() throws IOException {
    Path model = write("m.uai", "MARKOV 4 3 3 3 3 0");
    Fuzz.trials(
        500,
        random -> {
          List<Integer> pairs = new ArrayList<>();
          random
              .ints(random.nextInt(5), 0, 4)
              .distinct()
              .forEach(v -> pairs.addAll(List.of(v, random.nextInt(3))));
          String clean =
              Fuzz.pick(random, "", "1\n") + pairs.size() / 2 + " " + spaced(random, pairs);
          for (String text : List.of(clean, Fuzz.damaged(clean, DAMAGE, random))) {
            Path file = write("m.evid", text);
            Optional<FactorProduct> read = Fuzz.unlessRefused(() -> UaiFile.read(model, file));
            if (read.isPresent() || text.equals(clean)) {
              double[] words =
                  Stream.of(text.strip().split("\\s+", -1))
                      .mapToDouble(Double::parseDouble)
                      .toArray();
              double[] point = {Double.NaN, Double.NaN, Double.NaN, Double.NaN};
              int start = 2 - words.length % 2;
              for (int at = start; at < words.length; at += 2) {
                point[(int) words[at]] = words[at + 1] + 0.0;
              }
              assertThat(start + 2 * words[start - 1]).as(text).isEqualTo(words.length);
              assertThat(read.orElseThrow().evidence().point()).as(text).isEqualTo(point);
            }
          }
        });
  }

  private static String records(Neighbours graph) {
    StringBuilder text = new StringBuilder();
    for (int r = 0; r < graph.regions().size(); r++) {
      text.append(graph.regions().get(r)).append(' ').append(graph.lists()[r].length).append('\n');
      text.append(
          IntStream.of(graph.lists()[r])
              .mapToObj(graph.regions()::get)
              .collect(Collectors.joining(" ", "", "\n")));
    }
    return text.toString();
  }

  @Test
  void aGalGraphHoldsJustTheRecordsOfItsFile() {
    Fuzz.trials(
        500,
        random -> {
          List<String> ids =
              random
                  .ints(0, 30)
                  .distinct()
                  .limit(random.nextInt(1, 7))
                  .mapToObj(id -> "r" + id)
                  .toList();
          int[][] neighbours = new int[ids.size()][];
          Arrays.setAll(
              neighbours,
              r ->
                  random
                      .ints(random.nextInt(4), 0, ids.size())
                      .filter(k -> k != r)
                      .distinct()
                      .toArray());
          String header = Fuzz.pick(random, ids.size() + "\n", "0 " + ids.size() + " my map ID\n");
          String body = records(new Neighbours(ids, neighbours, false));
          assertThat(records(GalFile.read(write("g.gal", header + body)))).isEqualTo(body);
          String damaged = Fuzz.damaged(body, " \n129r", random);
          Path file = write("g.gal", header + damaged);
          Fuzz.unlessRefused(() -> GalFile.read(file))
              .ifPresent(read ->
                  assertThat(records(read))
                      .isEqualToIgnoringWhitespace(
                          damaged.replaceAll("(?<=\\s)0+(?=\\d+(\\s|$))", "")));
        });
  }

  private static void put(ByteBuffer bytes, String type, int value) {
    switch (type) {
      case "f8" -> bytes.putDouble(value);
      case "f4" -> bytes.putFloat(value);
      case "f2" -> bytes.putShort(Float.floatToFloat16(value));
      case "i8", "u8" -> bytes.putLong(value);
      case "i4", "u4" -> bytes.putInt(value);
      case "i2", "u2" -> bytes.putShort((short) value);
      default -> bytes.put((byte) value);
    }
  }

  @Test
  void anArrayComesBackFromAnyTypeOrderAndVersion() {
    Fuzz.trials(
        600,
        random -> {
          String type =
              Fuzz.pick(
                  random, "f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1");
          int[] shape = random.ints(3, 1, 4).toArray();
          int least = type.matches("[if].") ? -128 : 0;
          int[] values =
              random
                  .ints(
                      (long) shape[0] * shape[1] * shape[2],
                      least,
                      type.equals("b1") ? 2 : least + 256)
                  .toArray();
          boolean fortran = random.nextBoolean();
          boolean big = random.nextBoolean();
          int version = random.nextInt(1, 4);
          String header =
              "{'descr': '%s%s', 'fortran_order': %s, 'shape': (%s, %s, %s), }\n"
                  .formatted(
                      big ? ">" : "<",
                      type,
                      fortran ? "True" : "False",
                      shape[0],
                      shape[1],
                      shape[2]);
          ByteBuffer bytes = ByteBuffer.allocate(400).order(ByteOrder.LITTLE_ENDIAN);
          bytes.put("\u0093NUMPY".getBytes(ISO_8859_1)).putShort((short) version);
          put(bytes, version == 1 ? "u2" : "u4", header.length());
          bytes
              .put(header.getBytes(ISO_8859_1))
              .order(big ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
          for (int i = 0; i < values.length; i++) {
            int transposed =
                (i % shape[0] * shape[1] + i / shape[0] % shape[1]) * shape[2]
                    + i / shape[0] / shape[1];
            put(bytes, type, values[fortran ? transposed : i]);
          }
          String clean = new String(bytes.array(), 0, bytes.position(), ISO_8859_1);
          Path file = Files.writeString(folder.resolve("a.npy"), clean, ISO_8859_1);
          assertThat(NpyFile.shape(file)).isEqualTo(shape);
          assertThat(NpyFile.read(file).values())
              .isEqualTo(IntStream.of(values).asDoubleStream().toArray());
          Files.writeString(file, Fuzz.damaged(clean, "(),'<|0189 fL\0\u00ff", random), ISO_8859_1);
          Fuzz.unlessRefused(() -> NpyFile.read(file))
              .ifPresent(read ->
                  assertThat(read.values())
                      .hasSize(IntStream.of(read.shape()).reduce(1, (a, b) -> a * b)));
        });
  }

  /** Comments, line ends and a byte-order mark must change neither the verdict nor the refusal. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        variables: {y: [no, yes], k: count}
        reference: {y: yes}
        conditionals:
        - {of: y, given: [k], table: [[1/2, 1/2], [1/3, 2/3]]}
        - {of: k, family: binomial, trials: 1, logit: "log(2)*(y == yes)"}
        """,
        """
        variables: {x: real, u: {interval: [0, 1]}}
        parameters: [b]
        conditionals:
        - &n {of: x, family: normal, mean: b*u, sd: 1}
        - {<<: *n, of: u, mean: b*x}
        """,
        """
        variables: {x: real, g: [p, q]}
        covariates: {z: positive}
        conditionals:
        - {formula: x ~ g*log(z), family: normal}
        - {formula: g ~ x*log(z), family: bernoulli}
        """,
        """
        network:
          family: normal
          intercepts: [1, 2]
          variances: 1
          coefficients: [[0, 0.5], [0.5, 0]]
          names: [a, b]
        """,
        """
        lattice: {family: bernoulli, rows: 2, cols: 2, alpha: [[1, 2], [3, 4]], beta1: 1, beta2: 2, boundary: torus, mask: [[1, 1], [0, 1]]}
        """
      })
  void aDamagedModelIsRefusedOrCheckedAlikeInAnySaving(String clean) throws IOException {
    assertThat(read(clean).check().verdict()).isEqualTo(Compatibility.Verdict.COMPATIBLE);
    Fuzz.trials(
        100,
        random -> {
          String text =
              Fuzz.damaged(clean, "[]{},:-*&!|>'\"\\%#@`=^()/<?~ \n\t012e.y", random) + "\n";
          Path plain = write("plain.yaml", text);
          Path other =
              write("other.yaml", "\uFEFF# saved elsewhere\r\n" + text.replace("\n", "\r\n"));
          assertThat(Fuzz.unlessRefused(() -> Model.read(other).check().verdict()))
              .as(text)
              .isEqualTo(Fuzz.unlessRefused(() -> Model.read(plain).check().verdict()));
        });
  }
}
