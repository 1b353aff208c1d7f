# Sets up fresh network and mount namespaces, then becomes the relay. Every route leads into a tunnel device, whose
# descriptor the relay gets as an argument, before that of a tap on the loopback. This is Perl because Node cannot call ioctl.
use strict;

my ($ipv4, $gateway, $ipv6, $files, $sockets, @relay) = @ARGV;
my ($AF_INET, $AF_INET6, $SOCK_DGRAM) = (2, 10, 2);
my %request = (
  TUNSETIFF => 0x400454ca, SIOCADDRT => 0x890b, SIOCSIFFLAGS => 0x8914, SIOCSIFADDR => 0x8916,
  SIOCSIFNETMASK => 0x891c, SIOCSIFMTU => 0x8922, SIOCGIFINDEX => 0x8933,
);

sub control {
  my ($handle, $name, $argument) = @_;
  ioctl($handle, $request{$name}, $argument) or die "$name: $!\n";
  return $argument;
}
sub device { pack "a16 a24", @_ }
sub address { pack "S x2 C4 x8", $AF_INET, split /\./, shift }

system("mount", "--no-mtab", "--all", "--fstab", $files) == 0 or exit 1;
# A socket may have gone since it was listed.
system("mount", "--no-mtab", "--all", "--fstab", $sockets) if -s $sockets;

$^F = 1000;    # Keeps the descriptor open across exec.
open(my $tunnel, "+<", "/dev/net/tun") or die "/dev/net/tun: $!\n";
$^F = 2;
control($tunnel, "TUNSETIFF", device("eth0", pack "S", 0x1001));    # IFF_TUN | IFF_NO_PI

socket(my $four, $AF_INET, $SOCK_DGRAM, 0) or die "socket: $!\n";
control($four, "SIOCSIFMTU", device("eth0", pack "i", 65535));
control($four, "SIOCSIFADDR", device("eth0", address($ipv4)));
control($four, "SIOCSIFNETMASK", device("eth0", address("255.255.255.248")));
control($four, "SIOCSIFFLAGS", device($_, pack "S", 1)) for "lo", "eth0";    # IFF_UP
my $any = address("0.0.0.0");
control($four, "SIOCADDRT", pack "L! a16 a16 a16 S x64", 0, $any, address($gateway), $any, 3);    # RTF_UP | RTF_GATEWAY

# A kernel may have no IPv6.
eval {
  socket(my $six, $AF_INET6, $SOCK_DGRAM, 0) or die;
  my $index = unpack "x16 i", control($four, "SIOCGIFINDEX", device("eth0", ""));
  control($six, "SIOCSIFADDR", pack "n8 L i", map(hex, split /:/, $ipv6), 64, $index);
  control($six, "SIOCADDRT", pack "x56 L x![L!] L! L i", 1, 0, 1, $index);
};

# The tap gets the loopback's answers to new connections, and its ICMP. Each row is a step of a classic BPF program.
my ($load, $at_least, $equals, $jump, $keep) = (0x30, 0x35, 0x15, 0x05, 0x06);
my @filter = (
  [$load, 0, 0, 0], [$at_least, 4, 0, 0x60],                                    # The version of IP.
  [$load, 0, 0, 9], [$equals, 8, 0, 1], [$load, 0, 0, 33], [$jump, 0, 0, 3],    # 4: ICMP, or else TCP's flags.
  [$load, 0, 0, 6], [$equals, 4, 0, 58], [$load, 0, 0, 53],                     # 6: the same.
  [$equals, 2, 0, 0x12], [$equals, 1, 0, 0x14],                                 # SYN or RST, with ACK.
  [$keep, 0, 0, 0], [$keep, 0, 0, 128],
);
my $program = join "", map { pack "S C C L", @$_ } @filter;
my ($AF_PACKET, $ETH_P_ALL, $SOL_SOCKET, $SO_ATTACH_FILTER, $LOOPBACK) = (17, 3, 1, 26, 1);
$^F = 1000;
# A kernel may have no packet sockets.
my $tap;
my $is_tapped = socket($tap, $AF_PACKET, $SOCK_DGRAM, 0)
  && setsockopt($tap, $SOL_SOCKET, $SO_ATTACH_FILTER, pack "S x![P] P", scalar @filter, $program)
  && bind($tap, pack "S n i x12", $AF_PACKET, $ETH_P_ALL, $LOOPBACK);

exec @relay, fileno $tunnel, $is_tapped ? fileno $tap : () or die "$relay[0]: $!\n";
