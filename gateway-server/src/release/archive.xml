<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${project.basedir}/../headgate</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/headgate.jar</source>
    </file>
    <file>
      <source>${project.basedir}/src/release/headgate.service</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>config/*</include>
        <include>docs/**</include>
      </includes>
      <!-- A config that someone made from the example may hold keys. -->
      <excludes>
        <exclude>config/channels.yaml</exclude>
        <exclude>config/headgate-data/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
