<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.jointly</groupId>
    <artifactId>jointly-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>jointly-nd4j</artifactId>
  <name>Jointly ND4J adapter</name>

  <properties>
    <module.name>dev.jointly.nd4j</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.jointly</groupId>
      <artifactId>jointly</artifactId>
    </dependency>
    <!-- The API only: a program chooses its own ND4J backend. -->
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-api</artifactId>
      <version>${nd4j.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- The manifest of one of ND4J's dependencies names files that do not exist. -->
            <arg>-Xlint:-path</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <!-- The second folder runs the snippets of this module's page of the manual. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${root.folder}/verification/src/test/java/dev/jointly/verification/docs</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The backend's own pom picks the native jars of the building machine, about 100 MB. -->
    <profile>
      <id>test-backend</id>
      <activation>
        <property>
          <name>!skipTests</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
          <version>${nd4j.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
