# Listens at a datagram socket file, and prints each datagram as a line of hex, until its input ends. Its first line
# says that it is ready. This is Perl because Node has no such sockets.
use strict;
use Socket;

socket(my $socket, AF_UNIX, SOCK_DGRAM, 0) or die "socket: $!\n";
bind($socket, pack_sockaddr_un($ARGV[0])) or die "bind: $!\n";
chmod 0666, $ARGV[0];
$| = 1;
print "\n";

my $watched = "";
vec($watched, fileno $_, 1) = 1 for $socket, \*STDIN;
while (select(my $ready = $watched, undef, undef, undef) > 0) {
  # What is waiting is read before the end of the input is.
  last unless vec($ready, fileno $socket, 1);
  recv($socket, my $data, 1 << 24, 0) // last;
  print unpack("H*", $data), "\n";
}
