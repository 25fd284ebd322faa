<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.jointly</groupId>
    <artifactId>jointly-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>jointly-verification</artifactId>
  <name>Jointly verification</name>

  <properties>
    <module.name>dev.jointly.verification</module.name>
    <unpublished>true</unpublished>
    <!-- CI sets this, so that a machine that cannot build the stand-in driver fails the build. -->
    <standin.required>false</standin.required>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.jointly</groupId>
      <artifactId>jointly-cuda</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.jointly</groupId>
      <artifactId>jointly-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- With no main code, the class path names a folder that does not exist. -->
            <arg>-Xlint:-path</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>no-vector-module, stand-in</excludedGroups>
              <argLine>${test.jvm}</argLine>
              <!-- One JVM, so that the test of cold and compiled kernels really comes first. -->
              <forkCount>1</forkCount>
              <systemPropertyVariables>
                <vector.bits>512</vector.bits>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>256-bit</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>every-width</groups>
              <argLine>${test.jvm} -XX:+IgnoreUnrecognizedVMOptions -XX:UseAVX=2 -XX:MaxVectorSize=32</argLine>
              <reportNameSuffix>256-bit</reportNameSuffix>
              <systemPropertyVariables>
                <vector.bits>256</vector.bits>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>128-bit</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>every-width</groups>
              <argLine>${test.jvm} -XX:MaxVectorSize=16 -Djointly.simd.narrow=true</argLine>
              <reportNameSuffix>128-bit</reportNameSuffix>
              <systemPropertyVariables>
                <vector.bits>128</vector.bits>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>no-vector-module</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>no-vector-module</groups>
              <argLine>-Xmx1g</argLine>
              <reportNameSuffix>no-vector-module</reportNameSuffix>
            </configuration>
          </execution>
          <!-- The CUDA backend's own tests, and some that every backend takes, on the stand-in. -->
          <execution>
            <id>stand-in</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/cuda/*Test.java</include>
                <include>**/BatchesTest.java</include>
                <include>**/CovarianceTest.java</include>
                <include>**/DefinitionTest.java</include>
                <include>**/FactorMarginalsTest.java</include>
                <include>**/RandomGraphsTest.java</include>
                <include>**/UnderflowTest.java</include>
              </includes>
              <reportNameSuffix>stand-in</reportNameSuffix>
              <environmentVariables>
                <LD_LIBRARY_PATH>${project.build.directory}/standin</LD_LIBRARY_PATH>
                <XDG_CACHE_HOME>${project.build.directory}/standin</XDG_CACHE_HOME>
              </environmentVariables>
              <systemPropertyVariables>
                <junit.jupiter.extensions.autodetection.enabled>true</junit.jupiter.extensions.autodetection.enabled>
                <standin.required>${standin.required}</standin.required>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
