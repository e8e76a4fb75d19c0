<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
    <format>zip</format>
  </formats>

  <files>
    <file>
      <source>${project.build.directory}/sluice-flink.jar</source>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/licenses/THIRD-PARTY.txt</source>
      <outputDirectory>licenses</outputDirectory>
      <destName>THIRD-PARTY-FLINK.txt</destName>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <!-- All else, as gateway-server has laid it out. -->
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../gateway-server/target/unpacked/sluice-${project.version}/sluice-${project.version}</directory>
      <outputDirectory>.</outputDirectory>
      <excludes>
        <exclude>bin/**</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../gateway-server/target/unpacked/sluice-${project.version}/sluice-${project.version}/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
  </fileSets>

  <componentDescriptors>
    <componentDescriptor>../gateway-server/src/archive/licenses.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
