import { Inter } from "next/font/google";

// It is fetched from another host as the page is compiled.
const inter = Inter({ subsets: ["latin"] });

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body className={inter.className}>{children}</body>
    </html>
  );
}
