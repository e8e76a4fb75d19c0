package io.sluice.storage.disk;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Files in the heap, for an engine with no data directory. */
public final class MemoryDisk implements Disk {
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();

  @Override
  public void create(String name, byte[] content) {
    files.put(name, content);
  }

  @Override
  public void write(String name, long position, byte[] bytes) throws IOException {
    byte[] content = Arrays.copyOf(find(name), (int) Math.max(size(name), position + bytes.length));
    System.arraycopy(bytes, 0, content, (int) position, bytes.length);
    files.put(name, content);
  }

  @Override
  public void truncate(String name, long size) throws IOException {
    files.put(name, Arrays.copyOf(find(name), (int) size));
  }

  @Override
  public void read(String name, long position, byte[] target, int length) throws IOException {
    System.arraycopy(find(name), (int) position, target, 0, length);
  }

  @Override
  public long size(String name) throws IOException {
    return find(name).length;
  }

  @Override
  public void delete(String name) {
    files.remove(name);
  }

  @Override
  public List<String> list(String folder) {
    return files.keySet().stream().filter(name -> name.startsWith(folder + "/")).toList();
  }

  @Override
  public String describe(String name) {
    return name;
  }

  @Override
  public void close() {
    files.clear();
  }

  private byte[] find(String name) throws IOException {
    byte[] content = files.get(name);
    if (content == null) {
      throw new NoSuchFileException(name);
    }
    return content;
  }
}
