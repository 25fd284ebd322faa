package dev.jointly.verification.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.kernels.simd.SimdBackend;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The JVM ignores a command that names no method, so a renamed kernel would just start slowly. */
class CompileCommandsTest {
  private static List<String> kernels(String command) throws IOException {
    String start = "-XX:CompileCommand=" + command + ",dev/jointly/kernels/simd/";
    return Files.readAllLines(Path.of("../config/java.options")).stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()).split("[(,]", -1)[0])
        .toList();
  }

  @Test
  void theLaunchersNameKernelsThatExist() throws IOException, ClassNotFoundException {
    List<String> kernels = kernels("CompileThresholdScaling");
    assertThat(kernels).isNotEmpty().isEqualTo(kernels("BackgroundCompilation"));
    for (String kernel : kernels) {
      String[] parts = kernel.split("\\.", -1);
      Class<?> holder = Class.forName(SimdBackend.class.getPackageName() + "." + parts[0]);
      assertThat(Arrays.stream(holder.getDeclaredMethods()).map(Method::getName))
          .as(kernel)
          .anyMatch(name -> name.matches(parts[1].replace("*", ".*")));
    }
  }
}
