import static java.lang.classfile.ClassFile.ACC_MANDATED;
import static java.lang.classfile.ClassFile.ACC_TRANSITIVE;

import java.io.File;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.ModuleAttribute;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.constant.ClassDesc;
import java.lang.constant.ModuleDesc;
import java.lang.constant.PackageDesc;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Adds a module descriptor to a jar: {@code Describe NAME JAR CLASS_PATH}.
 *
 * <p>A name in the manifest is not enough: nothing would resolve the libraries that are proper
 * modules, or the vector module. The descriptor is derived from the classes, so it cannot fall
 * behind them, and the sources and tests stay on the class path.
 */
final class Describe {
  private static final String CORE = "dev.jointly";
  private static final ClassDesc BACKEND = ClassDesc.of("dev.jointly.kernels.Backend");

  private final Set<String> own = new TreeSet<>();
  private final Set<String> used = new TreeSet<>();

  private Describe() {}

  public static void main(String[] args) throws IOException {
    Path[] jars =
        Stream.of(args[2].split(File.pathSeparator))
            .map(Path::of)
            .filter(Files::isRegularFile)
            .toArray(Path[]::new);
    ModuleFinder others = ModuleFinder.compose(ModuleFinder.ofSystem(), ModuleFinder.of(jars));
    Describe module = new Describe();
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[1]));
        Stream<Path> files = Files.walk(jar.getPath("dev"))) {
      for (Path file : files.filter(file -> file.toString().endsWith(".class")).toList()) {
        module.read(file);
      }
      Files.write(
          jar.getPath("module-info.class"),
          ClassFile.of().buildModule(module.descriptor(args[0], others)));
    }
  }

  private void read(Path file) throws IOException {
    var parsed = ClassFile.of().parse(file);
    own.add(parsed.thisClass().asSymbol().packageName());
    for (PoolEntry entry : parsed.constantPool()) {
      if (entry instanceof ClassEntry type && type.asSymbol().isClassOrInterface()) {
        used.add(type.asSymbol().packageName());
      }
    }
  }

  /** The class path would hide this fault until a modular program ran into it. */
  private void requireExported(ModuleDescriptor other, String name) {
    Set<String> hidden = new TreeSet<>(other.packages());
    hidden.retainAll(used);
    other.exports().stream().filter(e -> !e.isQualified()).forEach(e -> hidden.remove(e.source()));
    if (!other.isAutomatic() && !hidden.isEmpty()) {
      throw new IllegalStateException(
          name + " uses " + hidden + ", which " + other.name() + " does not export");
    }
  }

  private ModuleAttribute descriptor(String name, ModuleFinder others) {
    Set<String> required = new TreeSet<>(Set.of("java.base"));
    for (ModuleReference other : others.findAll()) {
      if (!Collections.disjoint(other.descriptor().packages(), used)) {
        required.add(other.descriptor().name());
        requireExported(other.descriptor(), name);
      }
    }
    required.remove(name);
    return ModuleAttribute.of(
        ModuleDesc.of(name),
        module -> {
          for (String other : required) {
            int flags =
                other.equals("java.base")
                    ? ACC_MANDATED
                    : other.startsWith(CORE) ? ACC_TRANSITIVE : 0;
            module.requires(ModuleDesc.of(other), flags, null);
          }
          own.forEach(folder -> module.exports(PackageDesc.of(folder), 0));
          if (name.equals(CORE)) {
            module.uses(BACKEND);
          }
        });
  }
}
