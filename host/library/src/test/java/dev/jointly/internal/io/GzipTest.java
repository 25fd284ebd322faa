package dev.jointly.internal.io;

import static dev.jointly.Assemblies.assemble;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.BruteForce;
import dev.jointly.Model;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.OutputFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class GzipTest extends FileTestBase {
  private Path packed(String name, OutputFile.Content content) throws IOException {
    Path file = folder.resolve(name);
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      content.writeTo(out);
    }
    return file;
  }

  private Path packed(String name, String text) throws IOException {
    return packed(name, out -> out.write(text.getBytes(UTF_8)));
  }

  @Test
  void everyReaderKnowsItsFormatUnderTheSuffix() throws IOException {
    packed("a.npy.gz", out -> NpyFile.write(out, new int[] {2}, new double[] {3, 5}));
    Path graph = packed("g.GWT.GZ", "2\n1 2 1\n2 1 1\n");
    Path model =
        packed(
            "m.yaml.gz",
            "network: {family: bernoulli, intercepts: {file: a.npy.gz}, beta: 7, graph: {file:"
                + " g.GWT.GZ, style: binary}}");
    BruteForce.assertWeights(
        assemble(Model.read(model)), y -> 3 * y[0] + 5 * y[1] + 7 * y[0] * y[1]);
    assertThat(GraphFile.read(graph, List.of("a", "b"))).contains(List.of("a", "b"));
    assertThat(DataTable.read(packed("d.csv.gz", "a,b\n1,2\n3,4\n"), List.of()).numbers("b"))
        .containsExactly(2, 4);
    Model logs =
        Model.readUai(packed("m.LG.gz", "MARKOV 1 2 1 1 0 2 4 -6"), packed("e.gz", "1 0 1"));
    assertThat(BruteForce.logZ(assemble(logs))).isCloseTo(-6, within(1e-14));
  }

  @Test
  void theLimitIsOnTheUnpackedBytes() throws IOException {
    Path file = packed("long.csv.gz", "é".repeat(600_000));
    assertThatThrownBy(
            () -> {
              try (TextFile text = new TextFile(file, 1 << 20)) {
                TextFile.reader("", text::next, "").readAllAsString();
              }
            })
        .hasMessageContaining("at most 1 MiB, once unpacked");
    Path vast = packed("v.npy.gz", out -> NpyFile.write(out, new int[] {1 << 27}, new double[1]));
    assertThatThrownBy(() -> NpyFile.read(vast)).hasMessageContaining("the file has at most");
    Path longer = packed("l.npy.gz", out -> NpyFile.write(out, new int[] {1}, new double[2]));
    assertThatThrownBy(() -> NpyFile.read(longer)).hasMessageContaining("goes on after");
  }

  @Test
  void everyTruncationIsRefused() throws IOException {
    byte[] whole = Files.readAllBytes(packed("d.csv.gz", "a,b\n1,2\n3,4\n"));
    for (int length = 0; length < whole.length; length++) {
      Path file = Files.write(folder.resolve("d.csv.gz"), Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> DataTable.read(file, List.of()))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("damaged or truncated");
    }
  }

  @Test
  void whatWasAppendedIsReadOrRefused() throws IOException {
    byte[] member = Files.readAllBytes(packed("more.gz", "3,4\n"));
    Path file = Files.write(packed("d.csv.gz", "a,b\n1,2\n"), member, APPEND);
    assertThat(DataTable.read(file, List.of()).numbers("b")).containsExactly(2, 4);
    for (byte[] tail : List.of("5,6\n".getBytes(UTF_8), Arrays.copyOf(member, 8))) {
      Path longer = Files.write(packed("d.csv.gz", "a,b\n1,2\n"), tail, APPEND);
      assertThatThrownBy(() -> DataTable.read(longer, List.of()))
          .hasMessageContaining("damaged or truncated");
    }
  }

  @Test
  void anOutputThatIsNamedSoIsPacked() throws IOException {
    Path file = folder.resolve("out.csv.gz");
    OutputFile.write(file, "a,b\n");
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      assertThat(in).hasContent("a,b\n");
    }
  }
}
