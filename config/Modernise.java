import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Gives the Java 5 classes under a folder of a jar stack maps: {@code Modernise JAR FOLDER}.
 *
 * <p>The JVM's start-up cache leaves out classes that have none. Loading and verifying picocli's at
 * each start would take a fifth of a small command's time.
 */
final class Modernise {
  private Modernise() {}

  public static void main(String[] args) throws IOException {
    Path jar = Path.of(args[0]);
    // The loader is closed first, since Windows cannot replace a file that is open.
    try (FileSystem contents = FileSystems.newFileSystem(jar);
        URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()});
        Stream<Path> files = Files.walk(contents.getPath(args[1]))) {
      ClassFile classes =
          ClassFile.of(
              ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
              ClassFile.ClassHierarchyResolverOption.of(
                  ClassHierarchyResolver.ofResourceParsing(loader).cached()));
      ClassTransform raise =
          (builder, element) ->
              builder.with(
                  element instanceof ClassFileVersion
                      ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0)
                      : element);
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        ClassModel model = classes.parse(file);
        if (model.majorVersion() < ClassFile.JAVA_6_VERSION) {
          ClassTransform rewrite =
              ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL);
          byte[] raised = classes.transformClass(model, raise.andThen(rewrite));
          for (VerifyError error : classes.verify(raised)) {
            throw new IllegalStateException(file + " does not verify", error);
          }
          Files.write(file, raised);
        }
      }
    }
  }
}
