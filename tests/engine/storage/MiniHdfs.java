import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and a data node on the loopback address. They run until standard input ends. */
public class MiniHdfs {
    public static void main(String[] arguments) throws Exception {
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(new Configuration(), new File(arguments[0])).build();
        System.out.println("listens on hdfs://127.0.0.1:" + cluster.getNameNodePort());
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
